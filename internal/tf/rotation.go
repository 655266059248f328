package tf

import "math"

// Rotation is a unit quaternion. Its zero value is not a rotation: start from NoRotation.
type Rotation struct{ X, Y, Z, W float64 }

// NoRotation leaves every vector as it is.
var NoRotation = Rotation{W: 1}

// FromYaw returns the rotation about z by yaw radians.
func FromYaw(yaw float64) Rotation {
	sin, cos := math.Sincos(yaw / 2)
	return Rotation{Z: sin, W: cos}
}

// FromRPY returns the rotation about the fixed x, y and z axes, in that order, as in URDF. Angles are radians.
func FromRPY(roll, pitch, yaw float64) Rotation {
	sinRoll, cosRoll := math.Sincos(roll / 2)
	sinPitch, cosPitch := math.Sincos(pitch / 2)
	return FromYaw(yaw).Compose(Rotation{Y: sinPitch, W: cosPitch}).Compose(Rotation{X: sinRoll, W: cosRoll})
}

// RPY is the inverse of FromRPY. At a pitch of ±90° roll and yaw turn about one axis, and yaw takes it all.
func (q Rotation) RPY() (roll, pitch, yaw float64) {
	m := q.Matrix()
	cosPitch := math.Hypot(m[0][0], m[1][0])
	pitch = math.Atan2(-m[2][0], cosPitch)
	if cosPitch >= gimbalLock {
		roll = math.Atan2(m[2][1], m[2][2])
	}
	return roll, pitch, q.Yaw()
}

// gimbalLock is the cosine of pitch below which the x axis has no usable heading.
const gimbalLock = 1e-8

// Yaw is the heading of the rotated x axis, in radians from -π to π.
func (q Rotation) Yaw() float64 {
	x, y := 1-2*(q.Y*q.Y+q.Z*q.Z), 2*(q.X*q.Y+q.W*q.Z)
	if x*x+y*y < gimbalLock*gimbalLock {
		return math.Atan2(2*(q.W*q.Z-q.X*q.Y), 1-2*(q.X*q.X+q.Z*q.Z))
	}
	return math.Atan2(y, x)
}

// Normalized scales a quaternion from a message to unit length. For one that is zero or not finite it
// returns NoRotation and false.
func (q Rotation) Normalized() (Rotation, bool) {
	squared := q.dot(q)
	if !(squared > 1e-12) || math.IsInf(squared, 0) {
		return NoRotation, false
	}
	return q.scaled(1 / math.Sqrt(squared)), true
}

// Compose returns aFromC, given aFromB (the receiver) and bFromC.
func (q Rotation) Compose(r Rotation) Rotation {
	return Rotation{
		X: q.W*r.X + q.X*r.W + q.Y*r.Z - q.Z*r.Y,
		Y: q.W*r.Y - q.X*r.Z + q.Y*r.W + q.Z*r.X,
		Z: q.W*r.Z + q.X*r.Y - q.Y*r.X + q.Z*r.W,
		W: q.W*r.W - q.X*r.X - q.Y*r.Y - q.Z*r.Z,
	}
}

// Inverse returns bFromA, given aFromB.
func (q Rotation) Inverse() Rotation { return Rotation{-q.X, -q.Y, -q.Z, q.W} }

// Apply rotates v.
func (q Rotation) Apply(v Vector) Vector {
	axis := Vector{q.X, q.Y, q.Z}
	twice := axis.Cross(v).Scale(2)
	return v.Add(twice.Scale(q.W)).Add(axis.Cross(twice))
}

// Matrix returns the rotation by rows, for turning covariances.
func (q Rotation) Matrix() [3][3]float64 {
	return [3][3]float64{
		{1 - 2*(q.Y*q.Y+q.Z*q.Z), 2 * (q.X*q.Y - q.W*q.Z), 2 * (q.X*q.Z + q.W*q.Y)},
		{2 * (q.X*q.Y + q.W*q.Z), 1 - 2*(q.X*q.X+q.Z*q.Z), 2 * (q.Y*q.Z - q.W*q.X)},
		{2 * (q.X*q.Z - q.W*q.Y), 2 * (q.Y*q.Z + q.W*q.X), 1 - 2*(q.X*q.X+q.Y*q.Y)},
	}
}

// Slerp turns the given fraction of the shorter way from q to r, at a constant rate.
func (q Rotation) Slerp(r Rotation, fraction float64) Rotation {
	cos := q.dot(r)
	if cos < 0 {
		r, cos = r.scaled(-1), -cos
	}
	ofQ, ofR := 1-fraction, fraction
	if cos < 1-1e-7 { // closer than this, the chord and the arc differ by under 1e-10 rad
		angle := math.Acos(cos)
		ofQ, ofR = math.Sin(ofQ*angle), math.Sin(ofR*angle)
	}
	sum, _ := Rotation{ofQ*q.X + ofR*r.X, ofQ*q.Y + ofR*r.Y, ofQ*q.Z + ofR*r.Z, ofQ*q.W + ofR*r.W}.Normalized()
	return sum
}

func (q Rotation) dot(r Rotation) float64 { return q.X*r.X + q.Y*r.Y + q.Z*r.Z + q.W*r.W }

func (q Rotation) scaled(k float64) Rotation { return Rotation{k * q.X, k * q.Y, k * q.Z, k * q.W} }

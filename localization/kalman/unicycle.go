package kalman

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Unicycle is the textbook extended Kalman filter for a wheeled robot among known landmarks.
// Its state is the pose in the map: x and y in m, and yaw in rad. It calibrates nothing and learns no noise.
type Unicycle struct {
	Extended
	Noise UnicycleNoise
	Mount Mount   // of the sensor
	Gate  float64 // as in Reading
}

// UnicycleNoise holds the standard deviations that make Q and R.
type UnicycleNoise struct {
	Forward, Sideways float64 // m/√s: odometry's error after one second, along the robot's x and y
	Turn              float64 // rad/√s
	Range             float64 // m
	Bearing           float64 // rad
}

// Mount is a sensor's pose on the robot: X forward and Y to the left in m, and Yaw in rad.
type Mount struct{ X, Y, Yaw float64 }

// NewUnicycle returns a filter that starts from a belief about x, y and yaw.
func NewUnicycle(start Gaussian, noise UnicycleNoise) *Unicycle {
	const yaw = 2
	return &Unicycle{Extended: *NewExtended(start, yaw), Noise: noise}
}

// Drive is the prediction, for dt seconds at a speed in m/s and a turn rate in rad/s:
//
//	x ← f(x)
//	P ← F·P·Fᵀ + Q
func (f *Unicycle) Drive(speed, turnRate, dt float64) error {
	return f.Predict(UnicycleMotion(speed*dt, turnRate*dt), f.Noise.Q(f.Mean[2], dt))
}

// Observe is the update, for the range and bearing z of a landmark at (x, y) in the map:
//
//	S = H·P·Hᵀ + R
//	K = P·Hᵀ·S⁻¹
//	x ← x + K·(z − h(x))
//	P ← (I − K·H)·P·(I − K·H)ᵀ + K·R·Kᵀ
func (f *Unicycle) Observe(x, y, distance, bearing float64) (Innovation, error) {
	z := Reading{Value: []float64{distance, bearing}, Noise: f.Noise.R(), Angles: []int{1}, Gate: f.Gate}
	return f.Update(RangeBearing(x, y, f.Mount), z)
}

// ObserveRange is Observe for a sensor that gives no bearing. It takes the first row of h, H and R.
func (f *Unicycle) ObserveRange(x, y, distance float64) (Innovation, error) {
	firstRow := func(pose []float64) ([]float64, mat.Matrix) {
		h, H := RangeBearing(x, y, f.Mount)(pose)
		return h[:1], mat.NewDense(1, 3, mat.Row(nil, 0, H))
	}
	return f.Update(firstRow, Reading{Value: []float64{distance}, Noise: f.Noise.R().SliceSym(0, 1), Gate: f.Gate})
}

// UnicycleMotion is the motion model f with its Jacobian F, for a step of a distance in m and a turn in rad.
// The robot moves along the heading that it has halfway through the turn.
func UnicycleMotion(distance, turn float64) Model {
	return func(pose []float64) ([]float64, mat.Matrix) {
		x, y, yaw := pose[0], pose[1], pose[2]
		sin, cos := math.Sincos(yaw + turn/2)
		f := []float64{
			x + distance*cos,
			y + distance*sin,
			yaw + turn,
		}
		F := mat.NewDense(3, 3, []float64{
			1, 0, -distance * sin,
			0, 1, distance * cos,
			0, 0, 1,
		})
		return f, F
	}
}

// Q returns the process noise of a step of dt seconds, in the map. It is G·M·Gᵀ, where M is the covariance
// of the step in the robot's frame, and G turns that frame into the map's.
func (n UnicycleNoise) Q(yaw, dt float64) *mat.SymDense {
	sin, cos := math.Sincos(yaw)
	G := mat.NewDense(3, 3, []float64{
		cos, -sin, 0,
		sin, cos, 0,
		0, 0, 1,
	})
	M := Diagonal(n.Forward*n.Forward*dt, n.Sideways*n.Sideways*dt, n.Turn*n.Turn*dt)
	return spread(G, M)
}

// RangeBearing is the measurement model h with its Jacobian H, for a landmark at (x, y) in the map.
// The bearing is counter-clockwise from the sensor's x axis. H is not finite where the sensor is on the landmark.
func RangeBearing(x, y float64, mount Mount) Model {
	return func(pose []float64) ([]float64, mat.Matrix) {
		// Along the map's axes, (ax, ay) leads from the robot to the sensor, and (dx, dy) from there to the landmark.
		sin, cos := math.Sincos(pose[2])
		ax, ay := mount.X*cos-mount.Y*sin, mount.X*sin+mount.Y*cos
		dx, dy := x-pose[0]-ax, y-pose[1]-ay
		q := dx*dx + dy*dy
		r := math.Sqrt(q)
		h := []float64{
			r,
			WrapAngle(math.Atan2(dy, dx) - pose[2] - mount.Yaw),
		}
		// With the sensor at the robot's centre, the last column is (0, −1).
		H := mat.NewDense(2, 3, []float64{
			-dx / r, -dy / r, (dx*ay - dy*ax) / r,
			dy / q, -dx / q, -(dx*ax+dy*ay)/q - 1,
		})
		return h, H
	}
}

// R returns the measurement noise of a range and a bearing.
func (n UnicycleNoise) R() *mat.SymDense { return Diagonal(n.Range*n.Range, n.Bearing*n.Bearing) }

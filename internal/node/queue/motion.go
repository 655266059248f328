package queue

import (
	"math"
	"slices"

	"landmark_ekf/localization"
)

// maxMotionReadings is several seconds of the fastest IMU.
const maxMotionReadings = 8192

// Motion is a reorder buffer for the odometry and IMU readings that are ahead of the sensor that times the output.
// Holding them gives each pose the stamp of its odometry message, at which odom to base is known, and spares the
// estimator a rewind.
type Motion struct {
	fuse     func(localization.Measurement)
	readings []motionReading // in stamp order
}

// motionReading holds its reading by value, since Reading.Clone would allocate.
type motionReading struct {
	sensor   int
	stamp    localization.Time
	isIMU    bool
	imu      localization.IMU
	odometry localization.Odometry
}

// NewMotion returns a buffer that releases its readings to fuse.
func NewMotion(fuse func(localization.Measurement)) *Motion { return &Motion{fuse: fuse} }

// Hold copies a measurement into the buffer. A full buffer first releases all that it has.
func (q *Motion) Hold(m localization.Measurement) {
	if len(q.readings) == maxMotionReadings {
		q.ReleaseAll()
	}
	held := motionReading{sensor: m.Sensor, stamp: m.Stamp}
	switch reading := m.Reading.(type) {
	case *localization.IMU:
		held.isIMU, held.imu = true, *reading
	case *localization.Odometry:
		held.odometry = *reading
	}
	place := len(q.readings)
	for place > 0 && q.readings[place-1].stamp > m.Stamp {
		place--
	}
	q.readings = slices.Insert(q.readings, place, held)
}

// Release fuses the readings up to and including a stamp.
func (q *Motion) Release(until localization.Time) {
	readings, count := q.readings, 0
	for ; count < len(readings) && readings[count].stamp <= until; count++ {
		held := &readings[count]
		m := localization.Measurement{Sensor: held.sensor, Stamp: held.stamp, Reading: &held.odometry}
		if held.isIMU {
			m.Reading = &held.imu
		}
		q.fuse(m)
	}
	if count > 0 {
		q.readings = readings[:copy(readings, readings[count:])]
	}
}

// ReleaseAll fuses every reading.
func (q *Motion) ReleaseAll() { q.Release(math.MaxInt64) }

// Clear drops every reading.
func (q *Motion) Clear() { q.readings = q.readings[:0] }

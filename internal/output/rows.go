package output

import (
	"math"
	"strconv"

	"landmark_ekf/localization"
)

const (
	csvHeader = "t,x,y,yaw,var_x,cov_x_y,cov_x_yaw,var_y,cov_y_yaw,var_yaw,vx,vy,yaw_rate,state\n"
	tumHeader = "# timestamp tx ty tz qx qy qz qw\n"
)

// covarianceDigits keeps a long, thin ellipse positive definite after rounding.
const covarianceDigits = 10

func appendCSV(row []byte, e *localization.Estimate) []byte {
	row = appendStamp(row, e.Stamp)
	row = appendMillionths(row, ',', e.Pose.X, e.Pose.Y, e.Pose.Yaw)
	for i := range e.Covariance {
		for _, entry := range e.Covariance[i][i:] {
			row = strconv.AppendFloat(append(row, ','), entry, 'e', covarianceDigits-1, 64)
		}
	}
	row = appendMillionths(row, ',', e.Twist.Forward, e.Twist.Sideways, e.Twist.Turn)
	return append(append(append(row, ','), e.State.String()...), '\n')
}

func appendTUM(row []byte, e *localization.Estimate) []byte {
	sin, cos := math.Sincos(e.Pose.Yaw / 2)
	return append(appendMillionths(appendStamp(row, e.Stamp), ' ', e.Pose.X, e.Pose.Y, 0, 0, 0, sin, cos), '\n')
}

func appendStamp(row []byte, stamp localization.Time) []byte {
	return appendDecimal(row, int64(stamp), 1e9)
}

// appendMillionths writes each value with six decimals. Through an integer it takes a third of strconv's time,
// and formatting is a large part of a replay.
func appendMillionths(row []byte, separator byte, values ...float64) []byte {
	for _, value := range values {
		if row = append(row, separator); math.Abs(value) < 1e12 {
			row = appendDecimal(row, int64(math.RoundToEven(value*1e6)), 1e6)
		} else {
			row = strconv.AppendFloat(row, value, 'f', 6, 64)
		}
	}
	return row
}

// appendDecimal writes count/unit exactly, where unit is a power of ten.
func appendDecimal(row []byte, count int64, unit uint64) []byte {
	magnitude := uint64(count)
	if count < 0 {
		row, magnitude = append(row, '-'), -magnitude
	}
	row = strconv.AppendUint(row, magnitude/unit, 10)
	point := len(row)
	row = strconv.AppendUint(row, unit+magnitude%unit, 10) // the leading 1 keeps the zeros, and becomes the point
	row[point] = '.'
	return row
}

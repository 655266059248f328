package output

import (
	"math"

	"landmark_ekf/localization"
)

const (
	csvHeader = "t,x,y,yaw,var_x,cov_x_y,cov_x_yaw,var_y,cov_y_yaw,var_yaw,vx,vy,yaw_rate,state\n"
	tumHeader = "# timestamp tx ty tz qx qy qz qw\n"
)

func appendCSV(row []byte, e *localization.Estimate) []byte {
	row = appendStamp(row, e.Stamp)
	row = appendMillionths(row, ',', e.Pose.X, e.Pose.Y, e.Pose.Yaw)
	for i := range e.Covariance {
		for _, entry := range e.Covariance[i][i:] {
			row = appendScientific(append(row, ','), entry)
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

package notice

import (
	"fmt"
	"time"

	"landmark_ekf/localization"
)

// Pose writes a pose with its units.
func Pose(p localization.Pose) string {
	return fmt.Sprintf("x %.2f m, y %.2f m, yaw %.2f rad", p.X, p.Y, p.Yaw)
}

// Span writes the size of an interval in a unit that suits it.
func Span(d time.Duration) string {
	const day, year = 24 * time.Hour, 8766 * time.Hour
	switch d = d.Abs(); {
	case d >= 2*year:
		return fmt.Sprintf("%.1f years", float64(d)/float64(year))
	case d >= 2*day:
		return fmt.Sprintf("%.1f days", float64(d)/float64(day))
	case d >= 2*time.Hour:
		return fmt.Sprintf("%.1f h", d.Hours())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// Direction writes an interval into the format for its sign.
func Direction(d time.Duration, ahead, behind string) string {
	if d < 0 {
		return fmt.Sprintf(behind, Span(d))
	}
	return fmt.Sprintf(ahead, Span(d))
}

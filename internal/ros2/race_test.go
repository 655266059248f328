//go:build ros2 && race

package ros2_test

func init() { raceDetector = true }

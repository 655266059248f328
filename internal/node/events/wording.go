package events

import (
	"fmt"
	"math"
	"time"

	"landmark_ekf/internal/node/notice"
	"landmark_ekf/localization"
)

// Name returns what users call a kind of event.
func Name(kind localization.EventKind) string {
	return [...]string{
		localization.Slipped: "slipped", localization.Moved: "moved", localization.FoundElsewhere: "found elsewhere",
		localization.PoseLost: "lost", localization.SetAside: "set aside", localization.TakenBack: "taken back",
		localization.YawsIgnored: "yaws ignored",
	}[kind]
}

// Describe words an event with its time and its size. Sensors are the sensors' names.
// Times are in seconds from origin, so an origin of 0 gives the stamps themselves.
func Describe(e localization.Event, sensors []string, origin localization.Time) string {
	when, size := period(e, origin), fmt.Sprintf("%.2f m and %.2f rad", e.Distance, math.Abs(e.Turn))
	switch e.Kind {
	case localization.Slipped:
		return fmt.Sprintf("the robot slipped %s: it did not move as its motion sensors said, and the pose was corrected by %s", when, size)
	case localization.Moved:
		return fmt.Sprintf("the robot was moved %s, while its motion sensors said that it stood: the pose was corrected by %s", when, size)
	case localization.FoundElsewhere:
		return fmt.Sprintf("the robot was found elsewhere: the pose was wrong by %s %s", size, when)
	case localization.SetAside:
		return fmt.Sprintf("sensor %s was set aside: the other sensors contradicted it by %s %s", sensors[e.Sensor], size, when)
	case localization.TakenBack:
		return fmt.Sprintf("sensor %s was taken back at %s: it agrees with the other sensors again", sensors[e.Sensor], instant(e.Stamp, origin))
	case localization.YawsIgnored:
		return fmt.Sprintf("the map's yaw column is not used from %s on: the tags that sensor %s sees face other ways", instant(e.Stamp, origin), sensors[e.Sensor])
	}
	if e.Sensor >= 0 {
		return fmt.Sprintf("the pose was lost: sensor %s saw none of the landmarks in view %s, so it is covered or the robot was carried off; "+
			"if walls hid them, raise its blind_distance", sensors[e.Sensor], when)
	}
	if e.Distance > 0 {
		return fmt.Sprintf("the pose was lost: no one pose explained the readings %s, and it may be off by %s", when, size)
	}
	return "the pose was lost: no one pose explained the readings " + when
}

func period(e localization.Event, origin localization.Time) string {
	const shortest = 50 * time.Millisecond // less would be written as 0.0 s
	if lasted := e.Stamp.Sub(e.Since); e.Since != 0 && lasted >= shortest {
		return fmt.Sprintf("for %s from %s", notice.Span(lasted), instant(e.Since, origin))
	}
	return "at " + instant(e.Stamp, origin)
}

func instant(stamp, origin localization.Time) string {
	return fmt.Sprintf("t = %.1f s", stamp.Sub(origin).Seconds())
}

package check

import (
	"fmt"
	"math"
	"slices"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/mapfile"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
)

// Setup checks the parameters and the map for what is valid but unlikely to be meant.
func Setup(set *params.Set) []Finding {
	q := newInquiry(set)
	q.setup()
	return q.conclude()
}

func (q *inquiry) setup() {
	for _, warning := range q.set.Warnings {
		f := Finding{Severity: Warning, Fault: BadParameters, Title: "A parameter may not do what was meant", Evidence: warning}
		if slices.Contains(q.set.Setup.MapWarnings, warning) {
			f.Fault, f.Title = BadMap, "A part of the map is not used"
		}
		q.add(f)
	}
	q.sensorList()
	if known := q.set.Setup.Estimator.Map; known != nil {
		q.twins(known.Landmarks())
		q.layout(known.Landmarks())
	}
}

func (q *inquiry) sensorList() {
	setup := &q.set.Setup
	roles, readers := map[adapter.Role]bool{}, map[string]int{}
	for i, s := range setup.Sensors {
		roles[s.Kind.Role()] = true
		topic := q.set.Names.Resolve(s.Topic)
		source := fmt.Sprint(s.Kind, topic, s.Adapter.OnlyFrame, s.Adapter.IDPrefix, s.Adapter.Fields, s.Adapter.Use)
		if first, taken := readers[source]; taken {
			q.add(Finding{Error, BadParameters, fmt.Sprintf("Sensors %s and %s both read %s", q.name(first), s.Name, topic),
				"Each message would count twice, so the covariance would be too small.", "Turn one of them off.", q.changeSensor(first, "enabled", params.Truth(false))})
		}
		readers[source] = i
	}
	if !roles[adapter.RoleOdometry] && !roles[adapter.RoleInertial] {
		q.add(Finding{Severity: Warning, Fault: BadParameters, Title: "No sensor measures the robot's motion",
			Evidence: "Every odometry and IMU sensor is turned off, so the pose can only jump from fix to fix.", Remedy: "Enable a sensor of kind odometry."})
	}
	switch named := q.firstNamed(adapter.RoleSightings); {
	case setup.Estimator.Map == nil && named >= 0:
		q.noMap(named, "It is set up to see landmarks")
	case setup.Estimator.Map != nil && !roles[adapter.RoleSightings]:
		q.add(Finding{Severity: Warning, Fault: BadParameters, Title: "The landmark map is not used",
			Evidence: "Every sensor of kind landmarks is turned off.", Remedy: "Enable one, or remove landmark_map."})
	}
}

// firstNamed returns the first sensor with a role that the user has set up, or -1.
func (q *inquiry) firstNamed(role adapter.Role) int {
	for i, s := range q.set.Setup.Sensors {
		if s.Kind.Role() == role && !s.Default {
			return i
		}
	}
	return -1
}

func (q *inquiry) noMap(sensor int, evidence string) {
	q.add(Finding{Severity: Error, Fault: BadMap, Title: fmt.Sprintf("Sensor %s has no landmark map", q.name(sensor)),
		Evidence: evidence + ", but without a map no sighting is used.", Remedy: "Name its file in landmark_map. ekf_node survey builds one from a drive."})
}

// twins finds landmarks in one place, as a copied line leaves them.
func (q *inquiry) twins(landmarks []localization.Landmark) {
	first, found := make(map[[3]float64]int, len(landmarks)), 0
	for i, l := range landmarks {
		place := [3]float64{l.X, l.Y, l.Z}
		twin, taken := first[place]
		if !taken {
			first[place] = i
		} else if found++; found <= maxListed {
			q.add(Finding{Severity: Warning, Fault: BadMap, Title: fmt.Sprintf("Landmarks %s and %s are in the same place", landmarks[twin].ID, l.ID),
				Evidence: fmt.Sprintf("The map has both at %g, %g.", l.X, l.Y),
				Remedy:   fmt.Sprintf("Unless they are two faces of one post, correct %s.", mapfile.Where(q.mapPath(), l.ID))})
		}
	}
}

// spreadOf returns the middle of a map, and the median distance of its landmarks from there.
func spreadOf(landmarks []localization.Landmark) (x, y, radius float64) {
	x = stats.MedianOf(landmarks, func(l localization.Landmark) float64 { return l.X })
	y = stats.MedianOf(landmarks, func(l localization.Landmark) float64 { return l.Y })
	return x, y, stats.MedianOf(landmarks, func(l localization.Landmark) float64 { return math.Hypot(l.X-x, l.Y-y) })
}

// layout looks for a wrong unit, a slipped decimal point, and a start that is off the map.
func (q *inquiry) layout(landmarks []localization.Landmark) {
	const (
		leastSpacing, greatestSpacing = 0.01, 300 // m
		stray                         = 25        // times the map's radius
	)
	if len(landmarks) == 1 && landmarks[0].HasYaw {
		return
	} else if len(landmarks) == 1 {
		q.add(Finding{Severity: Warning, Fault: FewLandmarks, Title: "The map has only one landmark",
			Evidence: "The robot could be anywhere on a circle about it, so its pose drifts round that circle.", Remedy: "Add landmarks to " + q.mapPath() + ", or the yaw of a tag."})
		return
	}
	x, y, radius := spreadOf(landmarks)
	spacing := 2.5 * radius / math.Sqrt(float64(len(landmarks)))
	if evidence := fmt.Sprintf("Its landmarks are about %.4g m apart.", spacing); spacing > greatestSpacing {
		q.add(q.mapUnitFinding(Warning, "may be", millimetres, evidence))
	} else if spacing > 0 && spacing < leastSpacing {
		q.add(Finding{Severity: Warning, Fault: LengthUnit, Title: "The map may be in degrees of latitude and longitude",
			Evidence: evidence, Remedy: "Give x and y in metres in " + q.mapPath() + ", or name those columns longitude and latitude."})
	}
	reach, strays := 0.0, 0
	for _, l := range landmarks {
		distance := math.Hypot(l.X-x, l.Y-y)
		reach = max(reach, distance)
		if len(landmarks) >= 5 && distance > stray*max(radius, 1) && strays < maxListed {
			strays++
			q.add(Finding{Severity: Warning, Fault: BadMap, Title: fmt.Sprintf("Landmark %s is far from the others", l.ID),
				Evidence: fmt.Sprintf("It is %.0f m from the middle of the map, and half of the landmarks are within %.1f m.", distance, radius),
				Remedy:   fmt.Sprintf("Look for a slipped decimal point at %s.", mapfile.Where(q.mapPath(), l.ID))})
		}
	}
	if start := q.set.Setup.Estimator.InitialPose; start != nil {
		if distance := math.Hypot(start.X-x, start.Y-y); distance > 3*reach+100 {
			q.add(Finding{Severity: Warning, Fault: BadParameters, Title: "The initial pose is far off the map",
				Evidence: fmt.Sprintf("It is %.0f m from the middle of the map at %.1f, %.1f, and every landmark is within %.0f m of there.", distance, x, y, math.Ceil(reach)),
				Remedy:   fmt.Sprintf("Give initial_pose (%s) in metres in the map's frame, or leave it out and the robot finds itself.", q.set.Where("initial_pose"))})
		}
	}
}

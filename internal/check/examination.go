package check

import (
	"slices"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
)

// examination judges the evidence of one replay.
type examination struct {
	inquiry
	*Watcher
	playback *replay.Playback
	stats    []node.SensorStats
	odometry int         // the leader's index, or -1
	motion   *path       // the leader's path, corrected as far as is known
	broken   []bool      // by sensor: it has an error
	faults   [][]Fault   // by sensor
	clocks   []clockCase // by sensor
}

// Findings returns what is wrong with the set-up and the bag that was played, worst first.
func (w *Watcher) Findings(playback *replay.Playback, set *params.Set) []Finding {
	count := len(set.Setup.Sensors)
	x := &examination{
		inquiry: newInquiry(set), Watcher: w, playback: playback, stats: playback.Node.Stats(),
		odometry: -1, motion: &path{},
		broken: make([]bool, count), faults: make([][]Fault, count), clocks: make([]clockCase, count),
	}
	if w.leader != nil {
		x.odometry = slices.Index(w.sensors, w.leader)
	}
	// An error spoils each stage after its own.
	if x.examineInputs(); Count(x.findings, Error) == 0 {
		inputs := len(x.findings)
		if x.examineConclusions(); Count(x.findings, Error) == 0 {
			x.examineSymptoms()
		}
		x.blameUnlikelyMap(inputs)
	}
	return x.conclude()
}

// examineInputs judges the set-up and the raw readings.
func (x *examination) examineInputs() {
	x.setup()
	x.examineArrivals()
	byRole := map[adapter.Role]func(sensor int){
		adapter.RoleOdometry: x.examineOdometry, adapter.RoleInertial: x.examineGyro,
		adapter.RoleSightings: x.examineSightings, adapter.RoleHeading: x.examineHeading,
	}
	x.eachSensor(func(sensor int) {
		if examine := byRole[x.set.Setup.Sensors[sensor].Kind.Role()]; examine != nil && !x.clocks[sensor].blamed {
			examine(sensor)
		}
	})
	x.eachSensor(x.examineClock, x.examineTiming, x.mountNotices, x.examineTilt, x.examineUnread)
	x.notices()
	x.examineMissingOdometry()
	x.examineIDs()
}

// examineConclusions reports what the estimator made of sound inputs.
func (x *examination) examineConclusions() {
	x.eachSensor(x.examineHeadingOffset)
	x.examineHeights()
	x.examineSuspects()
	x.examineEvents()
	x.examineView()
}

// examineSymptoms reports what is left without a cause.
func (x *examination) examineSymptoms() {
	if x.eachSensor(x.examineMisfits); Count(x.findings, Error) == 0 {
		x.examinePoses()
	}
}

// eachSensor runs tests on the sensors that have spoken. Each kind is judged against those before it in the table of kinds.
func (x *examination) eachSensor(tests ...func(sensor int)) {
	for _, kind := range adapter.Kinds() {
		for i, s := range x.set.Setup.Sensors {
			if s.Kind != kind || x.stats[i].Messages == 0 {
				continue
			}
			for _, test := range tests {
				test(i)
			}
		}
	}
}

// blame adds a finding about a sensor.
func (x *examination) blame(sensor int, f Finding) {
	x.broken[sensor] = x.broken[sensor] || f.Severity == Error
	x.clocks[sensor].blamed = x.clocks[sensor].blamed || f.Fault == ClockOffset
	x.faults[sensor] = append(x.faults[sensor], f.Fault)
	x.add(f)
}

package main

import (
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/replay"
	"landmark_ekf/localization"
)

// variant is one way to replay a recording.
type variant struct {
	name       string
	parameters []string // beside the map and the start
	smooths    bool
	searches   bool // the robot has to find itself
	bearings   bool // it makes no sense for a recording of ranges alone
	alter      func(*node.Setup, *replay.Options)
}

var (
	defaults   = &variant{name: "Defaults"}
	smoothed   = &variant{name: "Smoothed", smooths: true}
	noStart    = &variant{name: "No initial pose", searches: true, alter: forgetStart}
	wrongStart = &variant{name: "Initial pose wrong by 3 m and 90°", searches: true, alter: misplaceStart}

	variants = []*variant{
		defaults, smoothed, noStart, wrongStart,
		{name: "UKF", parameters: []string{"filter_type:=ukf"}},
		{name: "A tenth of the ids swapped", alter: swapIDs},
		{name: "Sightings 0.5 s late", alter: delaySightings},
		{name: "No ids", alter: removeIDs, bearings: true},
		{name: "No self-calibration", parameters: []string{"self_calibration:=false"}},
		{name: "No adaptive noise", parameters: []string{"adaptive_noise:=false"}},
		{name: "Neither of the two", parameters: []string{"self_calibration:=false", "adaptive_noise:=false"}},
	}
)

func forgetStart(setup *node.Setup, _ *replay.Options) { setup.Estimator.InitialPose = nil }

func misplaceStart(setup *node.Setup, _ *replay.Options) {
	wrong := setup.Estimator.InitialPose.Compose(localization.Pose{X: 3, Yaw: math.Pi / 2})
	setup.Estimator.InitialPose = &wrong
}

// editSightings changes each sighting in the tap, which sees it just before the estimator does.
func editSightings(options *replay.Options, edit func(*localization.Sighting)) {
	options.Measurement = replay.Both(options.Measurement, func(m localization.Measurement) {
		if sightings, ok := m.Reading.(*localization.Sightings); ok {
			for i := range sightings.List {
				edit(&sightings.List[i])
			}
		}
	})
}

func removeIDs(_ *node.Setup, options *replay.Options) {
	editSightings(options, func(s *localization.Sighting) { s.ID = "" })
}

// swapIDs gives a tenth of the sightings of mapped landmarks the id of another.
func swapIDs(setup *node.Setup, options *replay.Options) {
	random, landmarks := rand.New(rand.NewPCG(1, 1)), setup.Estimator.Map.Landmarks()
	editSightings(options, func(s *localization.Sighting) {
		if i, mapped := setup.Estimator.Map.Find(s.ID); mapped && random.Float64() < 0.1 {
			s.ID = landmarks[(i+1+random.IntN(len(landmarks)-1))%len(landmarks)].ID
		}
	})
}

// delaySightings has each landmark message arrive half a second after it was recorded, with its stamp unchanged.
func delaySightings(_ *node.Setup, options *replay.Options) {
	options.Tamper = func(deliver func(bag.Message)) func(bag.Message) {
		var held []bag.Message
		return func(message bag.Message) {
			for ; len(held) > 0 && held[0].Time <= message.Time; held = held[1:] {
				deliver(held[0])
			}
			if !strings.HasSuffix(message.Topic.Name, "landmarks") {
				deliver(message)
				return
			}
			message.Time, message.Data = message.Time.Add(500*time.Millisecond), append([]byte(nil), message.Data...)
			held = append(held, message)
		}
	}
}

package node

import (
	"cmp"

	"landmark_ekf/internal/node/broadcast"
	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/node/events"
	"landmark_ekf/internal/node/frames"
	"landmark_ekf/internal/node/health"
	"landmark_ekf/internal/node/intake"
	"landmark_ekf/internal/node/memory"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/internal/node/ownership"
	"landmark_ekf/internal/node/poses"
	"landmark_ekf/internal/node/queue"
	"landmark_ekf/internal/node/view"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Node is the localizer.
type Node struct {
	setup   Setup
	options Options
	log     *notice.Log
	clock   *clock.Clock
	frames  *frames.Resolver
	tree    tf.Tree
	owners  *ownership.Tracker

	timeline    *clock.Timeline
	intake      *intake.Intake
	earlyMotion *queue.Motion
	hasMotion   bool // a motion sensor has spoken
	batch       *clock.Batch

	estimator *localization.Estimator
	estimate  localization.Estimate // the latest. A field, so that it need not be allocated for each pose.

	memory    recollection
	probation memory.Probation

	encoder     encoder
	poses       *poses.Publisher
	local       *poses.Local
	fix         *poses.Fix
	broadcaster *broadcast.Broadcaster
	view        *view.View
	events      *events.Journal
	health      *health.Monitor
}

// New returns a node that waits for its first message.
func New(setup Setup, options Options) (*Node, error) {
	if err := setup.Node.validate(); err != nil {
		return nil, err
	}
	options.Name = cmp.Or(options.Name, "ekf_node")
	if options.Resolve == nil {
		options.Resolve = func(topic string) string { return topic }
	}
	n := &Node{setup: setup, options: options, clock: clock.New(options.SimTime)}
	datum := n.recall()
	var err error
	if n.estimator, err = localization.New(n.estimatorConfig()); err != nil {
		return nil, err
	}
	n.log = notice.NewLog(options.Log, n.clock)
	n.frames = frames.NewResolver(setup.Node.frames(), n.estimator.Global())
	n.owners = ownership.NewTracker(n.clock, n.frames, &n.tree)
	n.buildInputs(&setup)
	if datum != nil {
		n.intake.Environment().RestoreDatum(datum.Origin, datum.Yaw)
	}
	return n, n.buildOutputs(&setup)
}

func (n *Node) estimatorConfig() localization.Config {
	config := n.setup.EstimatorConfig()
	config.Observe, config.Announce = n.observe, n.announce
	if n.memory.calibration != nil {
		config.Learnt = n.memory.calibration
	}
	return config
}

func (n *Node) buildInputs(setup *Setup) {
	var classes []clock.Class
	var specs []intake.Spec
	for _, s := range setup.Sensors {
		classes = append(classes, intake.ClassOf(s.Kind.Role()))
		specs = append(specs, intake.Spec{Name: s.Name, Kind: s.Kind, Topic: s.Topic, Default: s.Default, Disabled: s.Disabled, Adapter: s.Adapter})
	}
	n.timeline = clock.NewTimeline(n.clock, clock.Config{
		Sensors: classes, History: seconds(setup.Estimator.History), SensorTimeout: seconds(setup.Node.SensorTimeout),
	})
	n.intake = intake.New(intake.Config{
		Sensors: specs, MountTimeout: seconds(setup.Node.MountTimeout), Landmarks: setup.Estimator.Map,
		Clock: n.clock, Timeline: n.timeline, Frames: n.frames, Tree: &n.tree, Log: n.log,
	}, intake.Handlers{
		Renamed:     n.owners.Rescan,
		Jumped:      n.stampsJumped,
		BasePose:    n.takeBasePose,
		Measurement: n.measure,
		Delivery:    n.options.Delivery,
	})
	n.earlyMotion, n.batch = queue.NewMotion(n.fuse), clock.NewBatch(n.clock)
}

func (n *Node) buildOutputs(setup *Setup) error {
	var landmarks []localization.Landmark
	if setup.Estimator.Map != nil {
		landmarks = setup.Estimator.Map.Landmarks()
	}
	n.encoder = encoder{publisher: n.options.Publisher, active: !n.options.Inactive}
	config, out := &setup.Node, &n.encoder
	n.poses = poses.NewPublisher(config.posePeriod(), n.frames, out.topic(OutputPose), out.topic(OutputOdometry))
	n.local = poses.NewLocal(n.frames, out.topic(OutputLocalOdometry))
	n.fix = poses.NewFix(n.frames, n.intake.Environment(), out.topic(OutputFix))
	n.broadcaster = broadcast.New(broadcast.Config{
		PublishMap: config.PublishMapTF, PublishOdom: config.PublishOdomTF, Global: n.estimator.Global(), PostDating: config.postDating(),
		Frames: n.frames, Tree: &n.tree, Owners: n.owners, Topic: out.topic(OutputTF),
	})
	n.view = view.New(landmarks, n.estimator.Suspects, out.topic(OutputMarkers), out.topic(OutputPath))
	n.events = events.NewJournal(setup.sensorNames(), n.clock, n.log)
	n.health = health.NewMonitor(health.Parts{
		Name: n.options.Name, HardwareID: cmp.Or(n.options.HardwareID, n.options.Name), TopicName: n.options.Resolve,
		Landmarks: landmarks, Active: func() bool { return out.active },
		Clock: n.clock, Timeline: n.timeline, Frames: n.frames, Tree: &n.tree, Intake: n.intake,
		Estimator: n.estimator, Poses: n.poses, Owners: n.owners, Broadcaster: n.broadcaster, Events: n.events,
	}, n.log, out.topic(OutputDiagnostics), out.topic(OutputState))
	return out.compile(&n.options, [OutputCount]func(*msgs.Binder){
		OutputPose:          n.poses.BindPose,
		OutputOdometry:      n.poses.BindOdometry,
		OutputTF:            n.broadcaster.Bind,
		OutputDiagnostics:   n.health.Bind,
		OutputMarkers:       n.view.BindMarkers,
		OutputPath:          n.view.BindPath,
		OutputState:         n.health.BindState,
		OutputLocalOdometry: n.local.Bind,
		OutputFix:           n.fix.Bind,
	})
}

// Estimator gives the estimate, the calibration and the suspects. The caller must not change it.
func (n *Node) Estimator() *localization.Estimator { return n.estimator }

// Transforms gives the frames that others publish on TF. The caller must not change them.
func (n *Node) Transforms() *tf.Tree { return &n.tree }

// Frames returns the frame names in use.
func (n *Node) Frames() Frames { return n.frames.Names() }

// Problems lists the warnings and errors that hold now.
func (n *Node) Problems() []Notice { return n.health.Problems() }

// Stats returns each sensor's statistics, in the order of Setup.Sensors.
func (n *Node) Stats() []SensorStats {
	summaries := make([]SensorStats, len(n.intake.Sensors()))
	for i, s := range n.intake.Sensors() {
		summaries[i] = s.Counter().Summary()
		summaries[i].Seen = s.Seen()
	}
	return summaries
}

package node

import (
	"cmp"
	"slices"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Node is the localizer.
type Node struct {
	config    Config
	options   Options
	estimator *localization.Estimator
	history   time.Duration // the estimator's
	landmarks []localization.Landmark

	clock   clock
	line    timeline
	sensors []*sensor // as in Setup.Sensors
	ranked  []*sensor // by their claim to drive the output
	early   earlyMotion

	tree        tf.Tree
	environment adapter.Environment
	naming      naming

	poses       poses
	transforms  transforms
	view        view
	diagnostics diagnostics
	plans       [OutputCount]*msgs.Plan
	encoded     []byte

	journal journal
}

// New returns a node that waits for its first message.
func New(setup Setup, options Options) (*Node, error) {
	if err := setup.Node.validate(); err != nil {
		return nil, err
	}
	n := &Node{config: setup.Node, options: options, history: seconds(setup.Estimator.History)}
	n.options.Name = cmp.Or(options.Name, "ekf_node")
	config := setup.EstimatorConfig()
	config.Observe = n.observe
	var err error
	if n.estimator, err = localization.New(config); err != nil {
		return nil, err
	}
	if config.Map != nil {
		n.landmarks = config.Map.Landmarks()
	}

	n.environment = adapter.Environment{Tree: &n.tree, Map: tf.Name(n.config.MapFrame), Landmarks: config.Map}
	n.nameFrames("", "")
	for i, s := range setup.Sensors {
		n.sensors = append(n.sensors, n.newSensor(i, s))
	}
	n.ranked = slices.Clone(n.sensors)
	slices.SortStableFunc(n.ranked, func(a, b *sensor) int { return b.claim() - a.claim() })
	for rank, s := range n.ranked {
		s.rank = rank
	}

	n.poses.limiter = newRateLimiter(n.config.MaxRate)
	n.view = newView(n.landmarks)
	n.journal.limiters = map[subject]*limiter{}
	return n, n.compileOutputs()
}

// Estimator gives the estimate, the calibration and the suspects. The caller must not change it.
func (n *Node) Estimator() *localization.Estimator { return n.estimator }

// Transforms gives the frames that others publish on TF. The caller must not change them.
func (n *Node) Transforms() *tf.Tree { return &n.tree }

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

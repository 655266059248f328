package integrity

// How often faults happen, and how large they are.
const (
	// slipRate is how often a slip or a push begins, and slipEndRate how soon it ends, in 1/s.
	slipRate, slipEndRate = 0.003, 0.5
	// slipMax bounds the probability of one in a stretch that nothing has seen.
	slipMax = 0.003
	// During one the pose is a random walk, in m/√s and rad/√s, and along the way by slipShare of the reported speed.
	slipNoise, slipYawNoise, slipShare = 0.3, 0.4, 0.5
	// wayShare is the standard deviation of the share of an unseen stretch that the wheels did not really drive.
	wayShare = 0.4
	// mildSlip scales that noise for a second kind of slip, which a precise sensor would take for a change of calibration.
	mildSlip = 0.4
	// feltTurn scales slipYawNoise where a gyro measures the turn.
	feltTurn = 0.15

	// wheelChange is the probability that a misfit comes from a lasting change of the wheels. Their scale and their curvature,
	// in rad/m, then jump with these standard deviations, and did so about unnoticedWay metres ago.
	wheelChange, scaleChange, curvatureChange, unnoticedWay = 0.005, 0.08, 0.04, 1.5

	// Dead reckoning and a given pose err with heavy tails: with probability tailShare, the variance is tailVariance times as large.
	tailShare, tailVariance = 0.05, 6
	// The tail of a given pose adds these standard deviations to that, in m and rad, however sure the pose claimed to be.
	startMiss, startTurn = 0.8, 0.1
	// tailTime is how long a stretch of dead reckoning must be, in s, for all of that probability to apply.
	tailTime = 5

	// The bias of a source of fixes steps at this rate, in 1/s, as when satellites come and go, by this many of its variances.
	stepRate, stepVariance = 0.02, 9

	// clockFault is the odds that a sensor is on another clock, if its readings come more than maxLatency seconds early or late.
	clockFault, maxLatency = 0.2, 0.75

	// gyroFault is the probability that a gyro is at fault when wheels contradict it. Mostly the wheels have slipped.
	gyroFault = 0.002
	// bothRight is the probability that two like sensors which contradict each other are both in order.
	bothRight = 0.001

	// sourceFault is the probability that a landmark or a source of fixes becomes steadily wrong at one observation,
	// and sourceRepair that it becomes right again.
	sourceFault, sourceRepair = 0.004, 0.01
	// sameShelf is the probability that a landmark has moved in the same way as one that was seen to be wrong just before.
	sameShelf = 0.2
	// Landmarks are seldom moved by more than a nudge, in m. To turn up far away, as a second print does, is farMove times as likely.
	nudge, farMove = 2, 0.002
	// An anchor whose ranges err to one side has moved with probability anchorMoved, by anchorMove metres on each axis.
	// If they do so from its new place too, it is back in the old one with probability anchorBack.
	anchorMoved, anchorMove, anchorBack = 0.003, 0.9, 0.9
	// One that is found within minAnchorMove of its place, in m, is taken less and less to have moved, at this rate in 1/s.
	minAnchorMove, smallMoveDecay = 0.2, 1
	// A blunder may last for burstTime, in s. At burstRate, in 1/s, a lone landmark far from its place loses the pose soon after.
	burstTime, burstRate = 1.5, 2.3
	// The longer such a fault is said to last, the less likely it is, in 1/s. A landmark that has moved stays moved.
	fixFaultDecay, landmarkFaultDecay = 0.15, 0.03
	// unvouchedDecay is that rate for several landmarks, while none bears the pose out.
	unvouchedDecay = 0.25
	// fixFaultTime is after how long, in s, fixFaultDecay has doubled. Multipath and a wrong match of a scan soon pass.
	fixFaultTime = 4

	// The share of observations that are blunders, and of things without ids that the map lacks: at first, and at least.
	firstOutlierShare, minOutlierShare   = 0.02, 0.01
	firstUnmappedShare, minUnmappedShare = 0.3, 0.15

	// A landmark in view is hidden from the next few readings with probability hiddenShare, and all at once with blockedView.
	hiddenShare, blockedView = 0.05, 0.001
	// A sensor whose views vanish more often than steadyView shows no kidnapping in that way.
	steadyView = 0.02
	// A landmark is sure to have left the view after so many metres, or radians.
	viewDistance, viewAngle = 5, 1.5
	// lastingBlock is the share of blocked views that outlast blind_distance, as with a covered lens. Where views have been
	// blocked before, that distance is at least gapMargin times the longest.
	lastingBlock, gapMargin = 0.0005, 4
	// unwatchedStep is the most that one reading counts towards it, in m. A sensor that was silent has missed nothing.
	unwatchedStep = 0.5
	// emptyShare is the share of all places from which nothing is in view.
	emptyShare = 0.1

	// kidnapRate is how often the robot is put down anywhere, in 1/s. Any reading may be the first after so many seconds of that.
	kidnapRate, kidnapTime = 1e-4, 0.5
	// aliasDensity is how thickly a map without ids may hold poses that look the same, in 1/(m²·rad), and aliasDistance how near, in m.
	aliasDensity, aliasDistance = 0.04, 2
	// wrongStart is the odds that a given pose says nothing of where the robot is.
	wrongStart = 0.03
)

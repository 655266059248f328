// Package integrity keeps the pose honest. It holds several explanations of the readings at once, each a whole filter,
// weighs them by likelihood, and gives their mixture (a Gaussian-sum filter; Alspach and Sorenson, 1972).
//
//	all is well                              the one filter of a healthy run
//	the robot moved otherwise than reported  a copy with more process noise       slip.go
//	the pose is further off than it says     a copy with a wider covariance       explain.go
//	a given pose was wrong                   a wider copy, and a search           start.go
//	the wheels have changed for good         a copy whose calibration may jump    wheels.go
//	an anchor has moved                      a copy that learns its new place     anchor.go
//	a sensor is on another clock             a copy with that time offset         clock.go
//	a motion sensor is faulty                a copy that does without it          explain.go
//	a landmark or a source of fixes is off   a two-state Markov chain in each     source.go
//	the robot is somewhere else              a copy with no pose, and a search    elsewhere.go
//
// A copy is made only when readings surprise a filter, from that filter as it was before them. So the copy has learnt
// nothing from the fault, and if it wins, nothing needs forgetting. Ranges alone also make copies by a trend (trend.go),
// and missed detections speak for being somewhere else (view.go). priors.go has how likely each explanation is taken to be.
package integrity

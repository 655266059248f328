package reading

// Verdict is what became of a reading, or of one sighting in it.
type Verdict uint8

// The verdicts. Used and Searching are the good ones.
const (
	Used      Verdict = iota
	Searching         // kept as evidence while there is no pose
	Outlier           // outside the gate, or a spike
	NotInMap          // its id is not in the map, or there is no map
	Unmatched         // it has no id, and no landmark fits
	Ambiguous         // it has no id, and several landmarks fit
	Suspected         // its landmark disagrees with the map
	Repeated          // the same reading again
	TooLate           // older than the history
	TooEarly          // stamped far ahead of the motion sensors
	Invalid           // not finite, empty, of the wrong kind or beyond a limit
	Restarted         // odometry jumped; it is followed from its new pose
	Withheld          // as its Measurement asked
	Disputed          // a fix or a heading from a source that the other sensors contradict
	VerdictCount
)

func (v Verdict) String() string {
	return [...]string{
		"used", "used to find the pose", "outlier", "id not in the map", "no landmark fits", "ambiguous",
		"landmark disagrees with the map", "repeated", "too late", "stamped in the future", "invalid", "odometry restarted", "withheld",
		"contradicted by the other sensors",
	}[v]
}

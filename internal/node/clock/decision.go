package clock

import "time"

// Verdict is what to do with a reading, given its stamp.
type Verdict uint8

// The verdicts.
const (
	Accept Verdict = iota // use the reading
	Refuse                // drop it
	Jump                  // time has jumped: drop all that bears an older stamp, then use the reading
)

// The reasons for which a stamp is refused, as users read them.
const (
	ZeroStamp  = "zero stamp"
	OtherClock = "stamped on another clock"
)

// Decision is the timeline's answer to a stamp.
type Decision struct {
	Verdict Verdict
	Reason  string        // of a refusal
	Step    time.Duration // of a jump: from the newest stamp before it
	Loop    bool          // the jump goes back into the same run, as when a recording loops
}

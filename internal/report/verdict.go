package report

import (
	"fmt"
	"math"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/check"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

const (
	overconfidentBelow = 0.8 // share of poses inside the 95 % ellipsoid; correlated errors make one run stray this far
	brief              = 2.0 // s: a shorter wait, or stretch without correction, is not worth a word
)

// verdict is the top of the page, in plain words.
type verdict struct {
	Tone      string // good, note, warning or error
	Headline  string
	Sentences []string
	Figures   []figure
}

type figure struct{ Value, Label string }

func (v *verdict) say(format string, args ...any) {
	v.Sentences = append(v.Sentences, fmt.Sprintf(format, args...))
}

func (r *Recorder) verdict(facts Facts, findings []check.Finding) (v verdict) {
	outcome, estimator := facts.Outcome, r.playback.Node.Estimator()
	if outcome.Poses == 0 {
		v = verdict{Tone: "error", Headline: "The robot was never localized."}
		v.say("No pose was published: %s.", estimator.Awaiting())
		return v
	}
	var score truth.Score
	if outcome.Scorer != nil {
		score = outcome.Scorer.Score()
	}
	claimed := math.Sqrt(r.variances / float64(r.poseCount))
	v.Tone, v.Headline = r.headline(outcome, findings, score, claimed)
	r.tellStory(&v, outcome)
	if facts.Smoothed {
		v.say("The poses are smoothed with hindsight, so they are better than what the robot knew at the time.")
	}
	if score.Poses > 0 {
		v.Figures = []figure{{distance(score.Position), "position error, RMS"}, {fmt.Sprintf("%.2f°", score.Heading*180/math.Pi), "heading error, RMS"},
			{distance(score.Spread), "error that it claims"}, {percent(score.In95), "of true poses in its 95 % bound"}}
	} else {
		v.say("With no ground truth, the accuracy is the filter's own estimate.")
		v.Figures = []figure{{distance(claimed), "position error that it claims, RMS"}}
	}
	if used, all := r.sightings(); all > 0 {
		v.Figures = append(v.Figures, figure{percent(float64(used) / float64(all)), fmt.Sprintf("of %d sightings used", all)})
	}
	v.Figures = append(v.Figures, figure{distance(outcome.Distance), "driven"})
	return v
}

// headline states the worst thing that is true of the run.
func (r *Recorder) headline(outcome *replay.Outcome, findings []check.Finding, score truth.Score, claimed float64) (tone, text string) {
	faults, warnings := check.Count(findings, check.Error), check.Count(findings, check.Warning)
	switch {
	case faults > 0:
		return "error", fmt.Sprintf("The set-up has %s to mend. %s.", counted(faults, "fault"), findings[0].Title)
	case r.spells[len(r.spells)-1].State == localization.Lost:
		return "error", "The robot was lost, and had not found itself by the end."
	case score.Poses > 0 && score.In95 < overconfidentBelow:
		return "warning", fmt.Sprintf("The pose was off by about %s, and the filter was surer of it than it should be.", distance(score.Position))
	case r.timesLost+r.jumps > 0:
		return "warning", fmt.Sprintf("The robot was lost %s, and found itself again.", counted(max(r.timesLost, r.jumps), "time"))
	case !r.playback.Node.Estimator().Global():
		return "note", "This is dead reckoning: with no map and no fixes, the pose drifts."
	case outcome.Uncorrected > outcome.Posed/2:
		return "warning", fmt.Sprintf("Nothing corrected the pose for %s of the run.", percent(outcome.Uncorrected.Seconds()/outcome.Posed.Seconds()))
	}
	if score.Poses > 0 {
		claimed = score.Position
	}
	if warnings > 0 {
		return "warning", fmt.Sprintf("The robot was localized to about %s, with %s.", distance(claimed), counted(warnings, "warning"))
	}
	return "good", fmt.Sprintf("The robot was localized to about %s.", distance(claimed))
}

func (r *Recorder) tellStory(v *verdict, outcome *replay.Outcome) {
	if first := r.poses.Items[0].at; first > brief {
		v.say("The first pose came after %.1f s.", first)
	}
	if !r.playback.Node.Estimator().Global() {
		c := outcome.Last.Covariance
		v.say("By the end the filter expects to be off by %s.", distance(math.Sqrt(c[0][0]+c[1][1])))
		return
	}
	if r.jumps > 0 {
		v.say("Its pose jumped by %s at %.0f s.", distance(r.longestJump.value), r.longestJump.at)
	}
	var longest spell
	for _, s := range r.spells {
		if s.State == localization.DeadReckoning && s.To-s.From > longest.To-longest.From {
			longest = s
		}
	}
	if longest.To-longest.From > brief {
		v.say("It drove by dead reckoning for %s of the time; the longest stretch took %s and began at %.0f s.",
			percent(outcome.Uncorrected.Seconds()/max(outcome.Posed.Seconds(), 1e-9)),
			replay.Length(time.Duration((longest.To-longest.From)*1e9)), longest.From)
		if score := r.tracked.Score(); score.Poses > 0 {
			v.say("For the rest of the time its error was %s.", distance(score.Position))
		}
	} else if r.timesLost+r.jumps == 0 {
		v.say("Its pose was corrected all the way.")
	}
}

func (r *Recorder) sightings() (used, all int) {
	for i, stats := range r.playback.Node.Stats() {
		if r.playback.Setup.Sensors[i].Kind.Role() != adapter.RoleSightings {
			continue
		}
		used += stats.Used
		for _, count := range stats.Verdicts {
			all += count
		}
	}
	return used, all
}

func distance(metres float64) string {
	switch {
	case metres < 0.0995:
		return fmt.Sprintf("%.1f cm", 100*metres)
	case metres < 0.995:
		return fmt.Sprintf("%.0f cm", 100*metres)
	case metres < 100:
		return fmt.Sprintf("%.1f m", metres)
	}
	return fmt.Sprintf("%.0f m", metres)
}

func percent(share float64) string { return fmt.Sprintf("%.0f %%", 100*share) }

func counted(n int, noun string) string {
	if n == 1 {
		return "one " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

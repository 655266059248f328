package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/check"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/truth"
)

const (
	overconfidentBelow = 0.8  // share of poses inside the 95 % ellipsoid; correlated errors make one run stray this far
	brief              = 2.0  // s: a shorter wait, or stretch without correction, is not worth a word
	tooLittle          = 0.25 // share of the run: the accuracy of less says nothing of the whole
)

// verdict is the top of the page, in plain words.
type verdict struct {
	Tone      string // good, note, warning or error
	Headline  string
	Cause     *check.Finding // that the headline names, or nil
	Sentences []string
	Figures   []figure
}

type figure struct {
	Value, Label string
	At           *float64 // the moment that it links to, or nil
}

func (v *verdict) say(format string, args ...any) {
	v.Sentences = append(v.Sentences, fmt.Sprintf(format, args...))
}

func (v *verdict) show(value, label string) {
	v.Figures = append(v.Figures, figure{Value: value, Label: label})
}

// verdict returns the top of the page, and the findings that are not in it.
func (r *Recorder) verdict(facts Facts, findings []check.Finding) (v verdict, others []check.Finding) {
	outcome := facts.Outcome
	var score truth.Score
	if outcome.Scorer != nil {
		score = outcome.Scorer.Score()
	}
	if i := slices.IndexFunc(findings, func(f check.Finding) bool { return f.Severity == check.Error || f.IsMishap() }); i >= 0 {
		cause := findings[i]
		v.Tone, v.Headline, v.Cause = cause.Severity.String(), cause.Title+".", &cause
		findings = slices.Delete(findings, i, i+1)
	} else {
		v.Tone, v.Headline = r.headline(outcome, check.Count(findings, check.Warning), score)
	}
	r.tellStory(&v, facts, score)
	if check.Count(findings, check.Warning) == 0 && v.Cause == nil {
		v.say("The checks found nothing wrong with the set-up.")
	}
	r.addFigures(&v, score)
	return v, findings
}

func (r *Recorder) posedShare() float64 { return r.posed.seconds / max(r.now(), 1e-9) }

// claimed returns the RMS error of position that the covariances claim.
func (r *Recorder) claimed() float64 { return math.Sqrt(r.variances / float64(r.published.count)) }

// headline states the worst thing that is true of a run in which check found no error and no mishap.
func (r *Recorder) headline(outcome *replay.Outcome, warnings int, score truth.Score) (tone, text string) {
	const most, nearlyAll = 0.8, 0.95 // of the run, and of the time from the first pose on
	switch posed := r.posedShare(); {
	case score.Poses > 0 && score.In95 < overconfidentBelow && posed >= tooLittle:
		return "warning", fmt.Sprintf("The pose was off by about %s, and the filter was surer of it than it should be.", distance(score.Position))
	case posed < most || r.posed.seconds < nearlyAll*(r.now()-r.published.first):
		return "warning", fmt.Sprintf("The robot had a pose for only %s of the run.", percent(posed))
	case !r.playback.Node.Estimator().Global():
		return "note", "This is dead reckoning: with no map and no fixes, the pose drifts."
	case outcome.Uncorrected > outcome.Posed/2:
		return "warning", fmt.Sprintf("Nothing corrected the pose for %s of the run.", percent(outcome.Uncorrected.Seconds()/outcome.Posed.Seconds()))
	}
	accuracy := r.claimed()
	if score.Poses > 0 {
		accuracy = score.Position
	}
	if warnings > 0 {
		return "warning", fmt.Sprintf("The robot was localized to about %s, with %s.", distance(accuracy), english.Plural(warnings, "warning", ""))
	}
	return "good", fmt.Sprintf("The robot was localized to about %s.", distance(accuracy))
}

func (r *Recorder) tellStory(v *verdict, facts Facts, score truth.Score) {
	outcome := facts.Outcome
	if outcome.Poses == 0 {
		if v.Cause == nil || v.Cause.Fault != check.MostlyPoseless {
			v.say("The robot was never localized.")
		}
		return
	}
	if first := r.published.first; first > brief {
		v.say("The first pose came after %.1f s.", first)
	}
	if r.posedShare() < tooLittle {
		v.say("There was a pose for %.1f s in all, which is too little to judge its accuracy.", r.posed.seconds)
		return
	}
	if r.playback.Node.Estimator().Global() {
		r.tellOfReckoning(v, outcome)
	} else {
		c := outcome.Last.Covariance
		v.say("By the end the filter expects to be off by %s.", distance(math.Sqrt(c[0][0]+c[1][1])))
	}
	if facts.Smoothed {
		v.say("The poses are smoothed with hindsight, so they are better than what the robot knew at the time.")
	}
	if score.Poses == 0 {
		v.say("With no ground truth, the accuracy is the filter's own estimate.")
	}
}

func (r *Recorder) tellOfReckoning(v *verdict, outcome *replay.Outcome) {
	longest := r.longestReckoning
	if longest.length() <= brief {
		return
	}
	v.say("It drove by dead reckoning for %s of the time; the longest stretch took %s and began at %.0f s.",
		percent(outcome.Uncorrected.Seconds()/max(outcome.Posed.Seconds(), 1e-9)),
		replay.Length(seconds(longest.length())), longest.From)
	if score := r.tracked.Score(); score.Poses > 0 {
		v.say("While it was tracking, its error was %s.", distance(score.Position))
	}
}

func (r *Recorder) addFigures(v *verdict, score truth.Score) {
	v.show(percent(r.posedShare()), "of the run has a pose")
	if r.truths.track != nil {
		v.show(percent(r.truths.known/max(r.now(), 1e-9)), "of it has truth")
	}
	switch {
	case r.posedShare() < tooLittle:
	case score.Poses > 0:
		v.show(distance(score.Position), "position error, RMS")
		v.Figures = append(v.Figures, figure{distance(r.worstError), "worst error, at", new(rounded(r.worst.at, 2))})
		if !math.IsNaN(score.Heading) {
			v.show(fmt.Sprintf("%.3f rad", score.Heading), "heading error, RMS")
		}
		v.show(distance(score.Spread), "error that it claims")
		v.show(percent(score.In95), "of truth in its 95 % bound")
	default:
		v.show(distance(r.claimed()), "position error that it claims, RMS")
	}
	for _, source := range []struct {
		role adapter.Role
		noun string
	}{{adapter.RoleSightings, "sightings"}, {adapter.RolePosition, "fixes"}} {
		if c := r.countsOf(source.role); c.Readings > 0 {
			v.show(percent(float64(c.Used)/float64(c.Readings)), fmt.Sprintf("of %d %s used", c.Readings, source.noun))
		}
	}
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

package replay

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

const (
	summaryWidth = 100 // columns
	maxSuspects  = 10
	listedEvents = 10
)

// Summarize tells, in a screenful, what became of a bag that has been played.
func (p *Playback) Summarize(w io.Writer, outcome *Outcome) {
	fmt.Fprintf(w, "%s: %s, %d poses, %.1f m driven\n\n", p.Path, Length(p.Elapsed()), outcome.Poses, outcome.Distance)
	p.summarizeSensors(w)
	p.summarizeCalibration(w)
	p.summarizeSuspects(w)
	p.summarizeEvents(w)
	if outcome.Poses == 0 {
		return
	}
	last, frame := outcome.Last, p.Node.Frames().Odom
	if p.Node.Estimator().Global() {
		frame = p.Node.Frames().Map
	}
	fmt.Fprintf(w, "\nLast pose in %s: x %.3f ± %.3f m, y %.3f ± %.3f m, yaw %.3f ± %.3f rad (%s)\n", frame,
		last.Pose.X, math.Sqrt(last.Covariance[0][0]), last.Pose.Y, math.Sqrt(last.Covariance[1][1]),
		last.Pose.Yaw, math.Sqrt(last.Covariance[2][2]), p.Node.Estimator().Estimate().State)
	if outcome.Scorer != nil {
		summarizeScore(w, outcome.Scorer.Score())
	}
}

func (p *Playback) summarizeSensors(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "sensor\ttopic\tmessages\trate\tused\trefused")
	for i, stats := range p.Node.Stats() {
		sensor, topic, refused := p.Setup.Sensors[i], "not in the bag", Refusals(stats)
		if p.Sources[i] != nil {
			topic = p.Sources[i].Name
		} else if sensor.Default {
			continue
		}
		if refused == "" {
			refused = "none"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%.1f Hz\t%s\t%s\n", sensor.Name, topic, stats.Messages, stats.Rate, p.used(i, stats), refused)
	}
	table.Flush()
	for i, stats := range p.Node.Stats() {
		if seen := stats.Seen.String(); seen != "" {
			fmt.Fprintf(w, "Sensor %s %s.\n", p.Setup.Sensors[i].Name, seen)
		}
	}
}

func (p *Playback) used(sensor int, stats node.SensorStats) string {
	counts := CountsOf(stats)
	text := strconv.Itoa(counts.Used)
	if p.Setup.Sensors[sensor].Kind.Role() == adapter.RoleSightings {
		text += " sightings"
	}
	if counts.Searched > 0 {
		text += fmt.Sprintf(" (and %d to search)", counts.Searched)
	}
	return text
}

func (p *Playback) summarizeCalibration(w io.Writer) {
	heading, all := "\nLearnt, where it differs from the given value (± one sigma)\n", p.Node.Estimator().Calibration()
	for i, sensor := range p.Setup.Sensors {
		var entries []string
		for _, learnt := range all {
			if learnt.Sensor == i && moved(learnt) {
				entries = append(entries, learnt.Name+" "+Quantity(learnt))
			}
		}
		if len(entries) > 0 {
			fmt.Fprint(w, heading, wrapped("  "+sensor.Name+": ", entries))
			heading = ""
		}
	}
}

// wrapped lists entries after a label, on as many lines as they need.
func wrapped(label string, entries []string) string {
	text, line := "", label+entries[0]
	for _, entry := range entries[1:] {
		if len(line)+len(entry) > summaryWidth {
			text, line = text+line+",\n", strings.Repeat(" ", len(label))+entry
		} else {
			line += ", " + entry
		}
	}
	return text + line + "\n"
}

func (p *Playback) summarizeSuspects(w io.Writer) {
	suspects := p.Node.Estimator().Suspects()
	if len(suspects) > 0 {
		fmt.Fprintln(w)
	}
	for _, suspect := range suspects[:min(len(suspects), maxSuspects)] {
		fmt.Fprintln(w, p.describeSuspect(suspect))
	}
	if len(suspects) > maxSuspects {
		fmt.Fprintf(w, "So do %d more landmarks.\n", len(suspects)-maxSuspects)
	}
}

func (p *Playback) describeSuspect(suspect localization.Suspect) string {
	mapped := p.Setup.Estimator.Map.Landmarks()[suspect.Landmark]
	return fmt.Sprintf("Landmark %s disagrees with the map by %.2f m: %d sightings put it at (%.2f, %.2f), not (%.2f, %.2f).",
		mapped.ID, math.Hypot(suspect.X-mapped.X, suspect.Y-mapped.Y), suspect.Sightings, suspect.X, suspect.Y, mapped.X, mapped.Y)
}

func (p *Playback) summarizeEvents(w io.Writer) {
	if len(p.Events) == 0 {
		return
	}
	var counts []string
	total := 0
	for _, kind := range slices.Sorted(maps.Keys(p.EventCounts)) {
		counts, total = append(counts, fmt.Sprintf("%d %s", p.EventCounts[kind], node.EventName(kind))), total+p.EventCounts[kind]
	}
	fmt.Fprintf(w, "\nEvents, timed from the first stamp: %s\n", strings.Join(counts, ", "))
	for _, event := range p.Events[:min(total, listedEvents)] {
		fmt.Fprintln(w, "  "+p.DescribeEvent(event))
	}
	if total > listedEvents {
		fmt.Fprintf(w, "  and %d more\n", total-listedEvents)
	}
}

func summarizeScore(w io.Writer, score truth.Score) {
	if score.Poses == 0 {
		return
	}
	fmt.Fprintf(w, "\nError against the truth, over %.0f %% of its time\n", 100*score.Coverage)
	fmt.Fprintf(w, "  position    %.4f m RMS, %.3f m at worst, %.3f m at the end\n", score.Position, score.Worst, score.Final)
	bound := "ellipsoid"
	if math.IsNaN(score.Heading) {
		bound = "ellipse"
		fmt.Fprintln(w, "  heading     not scored, since the truth has no yaw")
	} else {
		fmt.Fprintf(w, "  heading     %.4f rad RMS\n", score.Heading)
	}
	fmt.Fprintf(w, "  covariance  claims %.4f m RMS; its 95 %% %s holds the truth %.1f %% of the time\n", score.Spread, bound, 100*score.In95)
}

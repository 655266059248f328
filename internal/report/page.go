package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"strings"

	"landmark_ekf/internal/check"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
)

//go:embed page
var files embed.FS

// Facts are what the report tells beside what the recorder saw.
type Facts struct {
	Outcome    *replay.Outcome
	Smoothed   bool
	Parameters *params.Set
	Version    string
}

// page is what the template shows.
type page struct {
	Title, Subtitle string
	Verdict         verdict
	Findings        []check.Finding // but for the verdict's cause
	Posed           bool
	UnlistedEvents  int
	Sensors         []sensorRow
	Landmarks       landmarkTable
	Unrevealed      string
	Given, Defaults []params.Parameter
	Plots           plots
	Style           template.CSS
	Script          template.JS
}

// Write writes the report of a playback that has ended. Call it once.
func (r *Recorder) Write(w io.Writer, facts Facts) error {
	layout, err := template.ParseFS(files, "page/report.html")
	if err != nil {
		return err
	}
	r.spells[len(r.spells)-1].To = r.now()
	r.truths.finish(r.now())
	verdict, findings := r.verdict(facts, r.watcher.Findings(r.playback, facts.Parameters))
	length := replay.Length(r.playback.Elapsed())
	if r.posedShare() >= tooLittle {
		length += ", " + distance(facts.Outcome.Distance) + " driven"
	}
	p := page{
		Title:    shortPath(r.playback.Path),
		Subtitle: fmt.Sprintf("%s, %s · ekf_node %s", length, r.playback.Bag.Format(), facts.Version),
		Verdict:  verdict, Findings: findings,
		Sensors: r.sensorRows(), Landmarks: r.landmarkTable(), Unrevealed: r.unrevealed(), Plots: r.plots(facts.Smoothed),
		Style: template.CSS(embedded("style.css")), Script: template.JS(embedded("draw.js", "clock.js", "view.js", "layers.js", "map.js", "plot.js", "charts.js")),
	}
	p.Posed, p.UnlistedEvents = r.published.count > 1, -len(r.events)
	for _, count := range r.playback.EventCounts {
		p.UnlistedEvents += count
	}
	for _, parameter := range facts.Parameters.List() {
		if parameter.Origin.Given() {
			p.Given = append(p.Given, parameter)
		} else {
			p.Defaults = append(p.Defaults, parameter)
		}
	}
	return layout.Execute(w, p)
}

func embedded(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		content, _ := files.ReadFile("page/" + name) // the names are constants
		text.Write(content)
	}
	return text.String()
}

// shortPath keeps a bag's name and its folder's, since many bags are just called bag.
func shortPath(path string) string {
	path = filepath.Clean(path)
	return filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path))
}

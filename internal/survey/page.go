package survey

import (
	"cmp"
	_ "embed" // for the page
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"landmark_ekf/internal/report"
	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
)

var (
	//go:embed page.html
	pageLayout string
	//go:embed page.js
	pageScript string
)

// maxPathPoints bounds the points of each drive's path in the page.
const maxPathPoints = 20000

// page is what the template shows. Its positions start from the top left corner, since SVG has only single precision.
type page struct {
	*Result
	Title, Distrust, Bent string
	Placed                int
	MedianSigma           float64
	Magnification         float64 // of the ellipses
	Width, Height         float64
	Routes                []string
	Rows                  []landmarkRow // the least sure first
	Omitted               []omissionRow
	Style                 template.CSS
	Script                template.JS

	left, top float64
}

type landmarkRow struct {
	localization.Surveyed
	At                  string
	Class, Remark       string
	Major, Minor, Angle float64 // of its 95 % ellipse, magnified, in m and degrees
	Facing              float64 // degrees
}

type omissionRow struct {
	localization.Omission
	Reason, Points string
}

// WritePage draws the survey as one HTML file. Distrust is why the map must not be used, or nil.
func (r *Result) WritePage(w io.Writer, distrust error) error {
	layout, err := template.New("survey").Parse(pageLayout)
	if err != nil {
		return err
	}
	p := page{Result: r, Title: strings.Join(r.paths, ", "), Bent: r.bend(), Style: report.Style(), Script: template.JS(pageScript)}
	if distrust != nil {
		p.Distrust = distrust.Error()
	}
	p.frame()
	p.addLandmarks()
	for _, path := range r.Paths {
		p.Routes = append(p.Routes, "M"+p.points(path, 1+len(path)/maxPathPoints, " "))
	}
	for _, o := range r.LeftOut {
		row := omissionRow{Omission: o, Reason: reason(o.Moved)}
		if len(o.Seen) > 0 {
			row.Points = "M" + p.points(o.Seen, 1, "h0M") + "h0"
		}
		p.Omitted = append(p.Omitted, row)
	}
	return layout.Execute(w, &p)
}

// frame fits the picture around the paths and the landmarks that were seen.
func (p *page) frame() {
	points := slices.Concat(p.Paths...)
	for _, l := range p.Landmarks {
		if l.Sightings > 0 {
			points = append(points, localization.Pose{X: l.X, Y: l.Y})
		}
	}
	left, right, bottom, top := math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	for _, point := range points {
		left, right, bottom, top = min(left, point.X), max(right, point.X), min(bottom, point.Y), max(top, point.Y)
	}
	margin := 0.05*max(right-left, top-bottom) + 0.3
	p.left, p.top, p.Width, p.Height = left-margin, top+margin, right-left+2*margin, top-bottom+2*margin
}

func (p *page) point(x, y float64) string { return fmt.Sprintf("%.3f %.3f", x-p.left, p.top-y) }

func (p *page) points(list []localization.Pose, stride int, separator string) string {
	var texts []string
	for i := 0; i < len(list); i += stride {
		texts = append(texts, p.point(list[i].X, list[i].Y))
	}
	return strings.Join(texts, separator)
}

func (p *page) addLandmarks() {
	const sigmas95, degrees = 2.448, 180 / math.Pi
	var sigmas []float64
	for _, l := range p.Landmarks {
		if l.Sightings > 0 {
			sigmas = append(sigmas, math.Sqrt((l.Covariance[0][0]+l.Covariance[1][1])/2))
		}
	}
	if p.Placed, p.Magnification = len(sigmas), 1; p.Placed > 0 {
		p.MedianSigma = stats.Median(sigmas)
		visible := min(max(p.Width, p.Height)/40, 0.6) // m
		p.Magnification = max(math.Pow(10, math.Floor(math.Log10(visible/(sigmas95*p.MedianSigma)))), 1)
	}
	for _, l := range p.Landmarks {
		c := l.Covariance
		mean, spread := (c[0][0]+c[1][1])/2, math.Hypot((c[0][0]-c[1][1])/2, c[0][1])
		row := landmarkRow{
			Surveyed: l, At: p.point(l.X, l.Y), Class: "placed", Remark: p.remark(l), Facing: -l.Yaw * degrees,
			Major: p.Magnification * sigmas95 * math.Sqrt(mean+spread), Minor: p.Magnification * sigmas95 * math.Sqrt(max(mean-spread, 0)),
			Angle: -math.Atan2(2*c[0][1], c[0][0]-c[1][1]) / 2 * degrees,
		}
		if l.Corrected {
			row.Class = "corrected"
		} else if l.Sightings == 0 {
			row.Class, row.Remark = "unseen", "not seen, and kept as given"
		}
		p.Rows = append(p.Rows, row)
	}
	slices.SortStableFunc(p.Rows, func(a, b landmarkRow) int {
		return cmp.Or(cmp.Compare(p.moved(b.Surveyed), p.moved(a.Surveyed)), cmp.Compare(b.Major, a.Major))
	})
}

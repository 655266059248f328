//go:build browser

package report

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"landmark_ekf/internal/testenv"
)

var (
	screenshot = flag.Bool("screenshot", false, "write docs/report.png")
	pictures   = flag.String("pictures", "", "keep the tests' screenshots and print-outs in this folder")
)

// keep saves a result for a person to look at, if asked to.
func keep(name string, contents func() []byte) {
	if *pictures != "" {
		must(0, os.WriteFile(filepath.Join(*pictures, name), contents(), 0o666))
	}
}

// tab is a page in headless Chromium. A failed step, or anything on the console, fails the test:
// that is where an exception shows, and a request that the page's policy has blocked.
type tab struct {
	*testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox,
		chromedp.WSURLReadTimeout(2*time.Minute), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1400, 1160))
	console, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range console {
			if err == nil {
				t.Errorf("on the console: %+v", message)
			}
		}
	}()
	t.Cleanup(func() { cancel(); <-done })
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) text(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (b tab) want(expression string) {
	b.Helper()
	if b.text("Boolean("+expression+")") != "true" {
		b.Errorf("not so: %s", expression)
	}
}

func (b tab) open(c trial) {
	b.Helper()
	page, _ := c.render()
	path := filepath.Join(b.TempDir(), "report.html")
	b.do(chromedp.Navigate("file://" + must(path, os.WriteFile(path, []byte(page), 0o666))))
	b.want(`document.body.dataset.drawn && performance.getEntriesByType('resource').length === 0`)
}

func (b tab) picture() []byte { return must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot())) }

func (b tab) wholePicture() []byte { return must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100))) }

func (b tab) until(expression string) {
	b.Helper()
	if _, err := chromedp.Run(b.ctx, chromedp.Poll[bool](expression, chromedp.WithPollingTimeout(time.Minute))); err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
}

var walk = string(must(os.ReadFile("testdata/walk.js")))

// at returns the point on the screen that lies a share of the way across an element.
func (b tab) at(selector string, share float64) (x, y float64) {
	box := b.text(fmt.Sprintf(`(e => { e.scrollIntoView({block: 'nearest'}); const r = e.getBoundingClientRect();
		return [r.x + %v * r.width, r.y + r.height / 2].join(' '); })(document.querySelector(%q))`, share, selector))
	must(fmt.Sscan(box, &x, &y))
	return x, y
}

func (b tab) click(selector string, share float64) {
	b.do(chromedp.MouseClickXY(b.at(selector, share)))
}

func (b tab) drag(selector string, from, to float64) {
	fromX, y := b.at(selector, from)
	toX, _ := b.at(selector, to)
	b.do(chromedp.DragAndDropXY(fromX, y, toX, y))
}

func TestBrowserControls(t *testing.T) {
	b := newTab(t)
	b.open(trial{folder: warehouse})
	if *screenshot {
		must(0, os.WriteFile(testenv.Root("docs", "report.png"), b.picture(), 0o666))
	}
	b.want(`['accuracy', 'timeline', 'delay', 'innovation', 'calibration'].every(name => byId(name + '-charts').querySelector('canvas'))`)

	picture := func() string { return b.text(`byId('map-canvas').toDataURL()`) }
	fitted := picture()
	for name, use := range map[string]func(){
		"zooming in":  func() { b.click("#zoom-in", 0.5) },
		"zooming out": func() { b.click("#zoom-out", 0.5) },
		"following":   func() { b.click("#follow", 0.5) },
		"dragging":    func() { b.drag("#map-canvas", 0.3, 0.5) },
		"the wheel":   func() { b.text(`byId('map-canvas').dispatchEvent(new WheelEvent('wheel', {deltaY: -100}))`) },
	} {
		if use(); picture() == fitted {
			t.Errorf("%s left the map as it was", name)
		}
		if b.click("#fit", 0.5); picture() != fitted {
			t.Errorf("Fit did not undo %s", name)
		}
	}
	if b.click("#layers input", 0.5); picture() == fitted {
		t.Error("hiding a layer left the map as it was")
	}

	b.click("#time", 0.8) // in the aisle that has no landmarks
	b.want(`Math.abs(clock.now / data.duration - .8) < .02 && /dead.reckoning.*error/.test(byId('readout').textContent)`)
	for range 8 {
		b.click("#zoom-in", 0.5)
	}
	const robotInView = `view.holds(estimateAt(poseAt(clock.now)), 0)`
	b.want(robotInView)
	b.click("#accuracy-charts .plot", 0.25)
	b.want(`Math.abs(byId('time').value / data.duration - .19) < .03 && /tracking/.test(byId('readout').textContent) && ` + robotInView)
	x, y := b.at("#accuracy-charts .plot", 0.85)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	b.want(`Math.abs(document.querySelector('#accuracy-charts output').value - track.major[poseAt(clock.pointed)]) < .001 && clock.pointed > 80`)
	b.drag("#accuracy-charts .plot", 0.5, 0.75)
	b.want(`Math.abs((clock.to - clock.from) / data.duration - .27) < .03`)
	b.do(chromedp.DoubleClick("#accuracy-charts .plot"))
	b.want(`clock.to - clock.from === data.duration`)

	b.click("#verdict a", 0.5)
	b.want(`track.error[poseAt(clock.now)] === Math.max(...track.error)`)
	b.at("#calibration figure:last-child", 0)
	b.want(mapInView)
	keep("moment.png", b.picture)

	b.click("#time", 0)
	b.text(`byId('speed').value = 256`)
	b.click("#play", 0.5)
	b.until(`clock.now === data.duration && byId('play').ariaPressed === 'false'`)
}

const mapInView = `scrollY > 500 && (box => box.top >= 0 && box.bottom <= innerHeight)(byId('map-canvas').getBoundingClientRect())`

func TestBrowserDrawsEveryKindOfRun(t *testing.T) {
	b := newTab(t)
	for name, c := range everyKindOfRun(t) {
		b.open(c.trial)
		for _, width := range []int64{1400, 390} {
			b.do(chromedp.EmulateViewport(width, 900))
			b.text(`redraw()`)
			keep(fmt.Sprintf("%s %d.png", name, width), b.wholePicture)
			if faults := b.text(`(` + walk + `)().join('\n')`); faults != "" {
				t.Errorf("%s, %d px wide:\n%s", name, width, faults)
			}
		}
	}
}

func TestBrowserShowsThatThereIsNoPose(t *testing.T) {
	b := newTab(t)
	for says, c := range map[string]trial{"No pose: nothing published": blackout(t), "No pose: lost": inMillimetres(t)} {
		b.open(c)
		b.text(`seek(22)`)
		b.want(fmt.Sprintf(`byId('no-pose').checkVisibility() && byId('no-pose').textContent === %q && !/ m\b/.test(byId('readout').textContent)`, says))
		keep(says+".png", b.picture)
	}
}

func TestBrowserShowsEvents(t *testing.T) {
	b := newTab(t)
	b.open(kidnap(t))
	b.click("#events li:last-child a", 0.1)
	b.want(`Math.abs(clock.now - 21) < 2 && /found elsewhere/.test(byId('events').innerText)`)
	b.want(`['layers', 'timeline-charts'].every(id => byId(id).innerText.includes(things.event))`)
	keep("events.png", b.picture)
	x, y := b.onMap(`events.at(-1).place`)
	b.do(chromedp.MouseClickXY(x, y))
	b.want(`/found elsewhere/.test(byId('picked').textContent)`)
}

// onMap returns the point on the screen of a place in the map.
func (b tab) onMap(place string) (x, y float64) {
	centreX, centreY := b.at("#map-canvas", 0.5)
	must(fmt.Sscan(b.text(`view.pixel(...`+place+`).map((v, i) => v - [view.width, view.height][i] / 2).join(' ')`), &x, &y))
	return centreX + x, centreY + y
}

func TestBrowserKeyboard(t *testing.T) {
	b := newTab(t)
	b.open(trial{folder: warehouse})
	// Each control is reached as a user would, by the tab key.
	reach := func(selector string) {
		b.Helper()
		for range 60 {
			if b.do(chromedp.KeyEvent(kb.Tab)); b.text(fmt.Sprintf(`document.activeElement.matches(%q)`, selector)) == "true" {
				return
			}
		}
		t.Fatalf("the tab key does not reach %s", selector)
	}
	press := func(keys, effect string) {
		b.Helper()
		b.text(`before = {...view, ...clock, row: poseAt(clock.now)}`)
		b.do(chromedp.KeyEvent(keys))
		b.want(effect)
	}
	reach("#map-canvas")
	press(kb.ArrowRight+kb.ArrowUp, `view.x > before.x && view.y > before.y`)
	press("+", `view.scale > before.scale`)
	press("0", `view.scale < before.scale && view.fitted`)
	reach("#time")
	press(kb.ArrowRight, `poseAt(clock.now) === before.row + 1`)
	press(kb.ArrowLeft, `poseAt(clock.now) === before.row - 1`)
	reach("#refusal-on")
	press(kb.Enter, `clock.now > before.now && /landmark \d+ of sensor landmarks: outlier/.test(byId('picked').textContent)`)
	keep("keyboard.png", b.picture)
	reach(".plot")
	press("+", `clock.to - clock.from < .6 * data.duration && clock.from < clock.now && clock.now < clock.to`)
}

// slide moves fingers, each from one point to another.
func (b tab) slide(fingers ...[4]float64) {
	const steps = 12
	touch := func(kind input.DispatchTouchEventType, share float64, fingers [][4]float64) {
		points := []*input.TouchPoint{}
		for id, f := range fingers {
			points = append(points, &input.TouchPoint{X: f[0] + share*(f[2]-f[0]), Y: f[1] + share*(f[3]-f[1]), ID: new(float64(id))})
		}
		must(chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points}))
	}
	touch(input.DispatchTouchEventTypeTouchStart, 0, fingers)
	for step := range steps {
		touch(input.DispatchTouchEventTypeTouchMove, float64(step+1)/steps, fingers)
	}
	touch(input.DispatchTouchEventTypeTouchEnd, 1, nil)
}

func TestBrowserTouch(t *testing.T) {
	b := newTab(t)
	b.do(chromedp.EmulateViewport(390, 800, chromedp.EmulateMobile, chromedp.EmulateTouch, chromedp.EmulateScale(2)))
	b.open(trial{folder: warehouse})
	b.text(`byId('layers').scrollIntoView()`)
	remember := func() { b.text(`before = {...view, scrollY, row: poseAt(clock.now)}`) }

	b.do(chromedp.TapXY(b.onMap(`[refused.x[0], refused.y[0]]`)))
	b.until(`/^Refused at .*landmark \d+ .*outlier/.test(byId('picked').textContent)`)
	remember()
	b.do(chromedp.Tap("#step-on"))
	b.until(`poseAt(clock.now) === before.row + 1`)

	x, y := b.at("#map-canvas", 0.5)
	remember()
	b.slide([4]float64{x, y - 20, x, y - 60}, [4]float64{x, y + 20, x, y + 60})
	b.until(`Math.abs(view.scale / before.scale - 3) < .3 && scrollY === before.scrollY && visualViewport.scale === 1`)
	remember()
	b.slide([4]float64{x, y, x + 100, y})
	b.until(`view.x < before.x`)
	remember()
	b.slide([4]float64{x, y + 60, x, y - 60})
	b.until(`scrollY > before.scrollY + 50 && view.y === before.y`)

	b.text(`byId('innovations').scrollIntoView()`)
	b.want(mapInView)
	keep("touch.png", b.picture)
}

func TestBrowserPrintsOnA4(t *testing.T) {
	b := newTab(t)
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}))
	b.open(trial{folder: warehouse})
	keep("dark.png", b.picture)
	pdf := must(chromedp.Run(b.ctx, chromedp.PrintToPDF(chromedp.PDFPaper(chromedp.PaperA4))))
	keep("print.pdf", func() []byte { return pdf })
	poppler := func(tool string, args ...string) string {
		command := exec.CommandContext(b.ctx, tool, args...)
		command.Stdin = bytes.NewReader(pdf)
		return string(must(command.Output()))
	}

	text := strings.Join(strings.Fields(poppler("pdftotext", "-raw", "-", "-")), " ")
	for column := range strings.SplitSeq(b.text(`[...document.querySelectorAll('thead th')].map(th => th.textContent).join('|')`), "|") {
		if !strings.Contains(text, column) {
			t.Errorf("the column %q is not on paper", column)
		}
	}
	// The grid's labels for 5 m and 10 m are as far apart across as down.
	var across, down float64
	labels := regexp.MustCompile(`xMin="([\d.]+)" yMin="([\d.]+)"[^>]*>(5|10)</word>\s*<word[^>]*>m<`).FindAllStringSubmatch(poppler("pdftotext", "-bbox", "-l", "1", "-", "-"), -1)
	for _, a := range labels {
		for _, b := range labels {
			apart := func(axis int) float64 {
				return must(strconv.ParseFloat(a[axis], 64)) - must(strconv.ParseFloat(b[axis], 64))
			}
			if apart(2) == 0 {
				across = max(across, apart(1))
			} else if apart(1) == 0 {
				down = max(down, apart(2))
			}
		}
	}
	if !(math.Abs(across/down-1) < 0.01) {
		t.Errorf("5 m take %.1f pt across and %.1f pt down", across, down)
	}
	// The map draws these things only faintly, so their full colours, those of the light theme, are their keys.
	pixels := poppler("pdftoppm", "-l", "1", "-")
	for thing, rgb := range map[string]string{"used": "\x7a\x4b\xd0", "bound": "\x6f\xb1\xea"} {
		if !strings.Contains(pixels, strings.Repeat(rgb, 12)) {
			t.Errorf("the key for %s is not on paper", thing)
		}
	}
	b.want(`!printing() && colour('card') !== '#fff'`)
}

func TestBrowserKeepsNamesAsText(t *testing.T) {
	const name = `</script><!--"'><img/src=x/onerror=console.log(1)><u>&amp;`
	b := newTab(t)
	b.open(trial{folder: warehouse, rename: name, parameters: []string{renamedMap(t, name), "map_frame:='" + strings.ReplaceAll(name, "'", "''") + "'"}})
	b.want(`!document.querySelector('img, u') && document.scripts.length === 2`)
	for section, want := range map[string]string{"sensors": name + "/odom", "landmarks": name + "7", "parameters": "<u>&amp;"} {
		b.want(fmt.Sprintf(`byId(%q).innerText.includes(%q)`, section, want))
	}
	b.want(fmt.Sprintf(`data.landmarks.every(landmark => landmark.id.startsWith(%q))`, name))
}

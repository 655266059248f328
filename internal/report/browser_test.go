//go:build browser

package report

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"landmark_ekf/internal/testenv"
)

var screenshot = flag.Bool("screenshot", false, "write docs/report.png")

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
	b.do(chromedp.EmulateViewport(1200, 1243))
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
		must(0, os.WriteFile(testenv.Root("docs", "report.png"), must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot())), 0o666))
	}
	b.want(`['accuracy', 'timeline', 'delay', 'innovation', 'calibration'].every(name => byId(name + '-charts').querySelector('canvas'))`)
	b.want(`[...document.querySelectorAll('canvas')].every(c => new Set(new Uint32Array(c.getContext('2d').getImageData(0, 0, c.width, c.height).data.buffer)).size > 20)`)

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
	b.want(`Math.abs(clock.now / data.duration - .8) < .02 && /dead reckoning.*error/.test(byId('readout').textContent)`)
	b.click("#accuracy-charts .plot", 0.25)
	b.want(`Math.abs(byId('time').value / data.duration - .22) < .03 && /tracking/.test(byId('readout').textContent)`)
	b.drag("#accuracy-charts .plot", 0.5, 0.75)
	b.want(`Math.abs((clock.to - clock.from) / data.duration - .26) < .03`)
	b.do(chromedp.DoubleClick("#accuracy-charts .plot"))
	b.want(`clock.to - clock.from === data.duration`)
	b.click("#time", 0)
	b.click("#play", 0.5)
	must(chromedp.Run(b.ctx, chromedp.Poll[bool](`clock.now > 1`)))

	b.do(chromedp.EmulateViewport(400, 800))
	b.want(`document.documentElement.scrollWidth <= 400`)
}

func TestBrowserDrawsEveryKindOfRun(t *testing.T) {
	b := newTab(t)
	for _, c := range verdictTrials(t) {
		b.open(c)
		b.text(`[0, .3, .5, .7, 1].forEach(share => seek(share * data.duration))`)
		b.want(`!/NaN|undefined|Infinity|\+Inf|%!/.test(document.body.innerText)`)
	}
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

package replay

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	progressSteps = 1000
	progressEvery = 256                    // messages
	progressAfter = 300 * time.Millisecond // a quicker replay needs no bar
)

// progress is a bar that leaves nothing behind. The zero value shows nothing.
type progress struct {
	terminal *os.File
	started  time.Time
	bar      *progressbar.ProgressBar
}

func newProgress(w io.Writer) progress {
	if file, isFile := w.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		return progress{terminal: file, started: time.Now()}
	}
	return progress{}
}

func (p *progress) show(share float64) {
	if p.terminal == nil || time.Since(p.started) < progressAfter {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(progressSteps, progressbar.OptionSetWriter(p.terminal),
			progressbar.OptionSetDescription("replaying"), progressbar.OptionThrottle(100*time.Millisecond))
	}
	_ = p.bar.Set(min(int(share*progressSteps), progressSteps-1)) // a full bar would stay on the screen
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

package output

import (
	"sync"

	"landmark_ekf/internal/safefile"
	"landmark_ekf/localization"
)

const (
	batchRows     = 512
	batchesBehind = 16
)

// Trajectory is a CSV or TUM file with one row for each pose. It is a safefile.Output.
// Rows are formatted and written on a goroutine of its own, so that the node does not wait for them.
type Trajectory struct {
	file        *safefile.File
	filling     []localization.Estimate
	full, empty chan []localization.Estimate
	writing     sync.WaitGroup
}

// CreateTrajectory starts a file in the format CSV or TUM.
func CreateTrajectory(path string, format Format) (*Trajectory, error) {
	file, err := safefile.Create(path)
	if err != nil {
		return nil, err
	}
	header, appendRow := csvHeader, appendCSV
	if format == TUM {
		header, appendRow = tumHeader, appendTUM
	}
	full, empty := make(chan []localization.Estimate, batchesBehind), make(chan []localization.Estimate, batchesBehind)
	for range batchesBehind - 1 {
		empty <- nil
	}
	t := &Trajectory{file: file, full: full, empty: empty}
	t.writing.Go(func() {
		text := []byte(header)
		for batch := range full {
			for i := range batch {
				text = appendRow(text, &batch[i])
			}
			_, _ = file.Write(text) // Finish returns the error
			text = text[:0]
			empty <- batch[:0]
		}
	})
	return t, nil
}

// Add appends a pose.
func (t *Trajectory) Add(estimate *localization.Estimate) {
	if t.filling == nil {
		t.filling = make([]localization.Estimate, 0, batchRows)
	}
	if t.filling = append(t.filling, *estimate); len(t.filling) == batchRows {
		t.full <- t.filling
		t.filling = <-t.empty
	}
}

func (t *Trajectory) drain() {
	if t.full != nil {
		t.full <- t.filling
		close(t.full)
		t.full = nil
		t.writing.Wait()
	}
}

// Finish implements safefile.Output.
func (t *Trajectory) Finish() error { t.drain(); return t.file.Finish() }

// Commit implements safefile.Output.
func (t *Trajectory) Commit() error { t.drain(); return t.file.Commit() }

// Discard implements safefile.Output.
func (t *Trajectory) Discard() { t.drain(); t.file.Discard() }

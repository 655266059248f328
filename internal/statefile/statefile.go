// Package statefile keeps a live node's pose and calibration in the file that state_file names.
//
// Invariants:
//   - The file is always whole. A kill or a full disk leaves the last one that was written.
//   - The node never waits for the disk: a goroutine writes the newest memory that it has been given.
//   - A file that cannot be read is renamed, never overwritten.
package statefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/safefile"
	"landmark_ekf/localization"
)

// File is a node.Store.
type File struct {
	path string
	set  *params.Set
	log  func(node.Notice)

	recalled node.Memory
	newest   chan node.Memory
	written  chan struct{} // closed when the last is
	failure  atomic.Pointer[error]

	digested    *localization.Map // a large map is digested once
	placeDigest string
}

// Attach gives a node's options the store that a live set-up asks for, if it does. Call finish after the node's last Remember.
func Attach(set *params.Set, options *node.Options) (finish func(), err error) {
	path, _ := set.Get(params.StateFile)
	if path.Value.String == "" {
		return func() {}, nil
	}
	f := &File{path: path.Value.String, set: set, log: options.Log, newest: make(chan node.Memory, 1), written: make(chan struct{})}
	if err := f.checkPath(); err != nil {
		return nil, fmt.Errorf("%s: %s %s %w: name a file of its own, such as /var/lib/landmark-ekf/state.json", path.Origin, params.StateFile, f.path, err)
	}
	if !f.read() {
		return func() {}, nil // a robot is better off without its memory than without its pose
	}
	go f.writeAll()
	options.Store = f
	return f.finish, nil
}

// checkPath refuses a name whose renaming would do harm.
func (f *File) checkPath() error {
	info, _ := os.Stat(f.path)
	if info != nil && !info.Mode().IsRegular() {
		return errors.New("is a folder or a device")
	}
	for _, input := range f.set.Files {
		if other, err := os.Stat(input); err == nil && os.SameFile(info, other) {
			return errors.New("is one of the node's inputs")
		}
	}
	return nil
}

// read restores what the file has. It reports false if a file is in the way that must not be overwritten.
func (f *File) read() (mayWrite bool) {
	var c *contents
	file, cause := os.Open(f.path)
	if cause == nil {
		defer file.Close()
		c, cause = decode(file)
	}
	switch {
	case cause == nil:
		f.restore(c)
		return true
	case !exists(f.path) || errors.Is(cause, fs.ErrNotExist): // if its folder is the trouble, the first write says so
		return true
	}
	aside := f.path + ".unreadable"
	for n := 2; exists(aside); n++ {
		aside = fmt.Sprintf("%s.unreadable.%d", f.path, n)
	}
	err := os.Rename(f.path, aside)
	if err != nil {
		f.tell(node.Error, "it cannot be read (%v) or renamed (%v), so this run keeps nothing: mend its permissions, or remove it", cause, err)
	} else {
		f.tell(node.Warning, "it cannot be read (%v), so it is now %s, and the node starts without it", cause, aside)
	}
	return err == nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (f *File) tell(level node.Level, format string, args ...any) {
	f.log(node.Notice{Level: level, Code: node.CodeMemory, Sensor: node.NoSensor, Text: "the state file " + f.path + ": " + fmt.Sprintf(format, args...)})
}

// Recall implements node.Store.
func (f *File) Recall() node.Memory { return f.recalled }

// Keep implements node.Store. A memory that still waits for the disk gives way.
func (f *File) Keep(m node.Memory) error {
	select {
	case <-f.newest:
	default:
	}
	f.newest <- m
	if err := f.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (f *File) writeAll() {
	defer close(f.written)
	for m := range f.newest {
		f.failure.Store(new(f.write(&m)))
	}
}

func (f *File) write(m *node.Memory) error {
	data, err := json.MarshalIndent(f.contentsOf(m), "", " ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(f.path), 0o777)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	return safefile.WriteFile(f.path, append(data, '\n'))
}

func (f *File) finish() {
	close(f.newest)
	<-f.written
	if err := f.failure.Load(); err != nil && *err != nil {
		f.tell(node.Warning, "it is left as it was: %v", *err)
	}
}

// Package safefile writes files and folders that appear whole or not at all.
//
// Output is written under a hidden name beside its destination, and takes the destination's name in one
// rename once it is on the disk. An error, a full disk or a kill before that leaves whatever was there before.
package safefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Output is a file or folder that is being written.
type Output interface {
	// Finish does all that a full disk can make fail, without touching the destination.
	Finish() error
	// Commit finishes if need be, then puts the output in place.
	Commit() error
	// Discard drops the output unless it was committed. Defer it.
	Discard()
}

// CommitAll puts outputs in place only if all of them could be written in full.
func CommitAll(outputs ...Output) error {
	for _, output := range outputs {
		if err := output.Finish(); err != nil {
			return err
		}
	}
	for _, output := range outputs {
		if err := output.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// File is a buffered Output. The first write that fails makes Finish and Commit fail.
type File struct {
	*bufio.Writer
	name     string // as the user gave it
	file     *os.File
	draft    *draft // nil for a device or a pipe, which is written directly
	unsynced int    // bytes written since the disk was last prompted
	finished bool
	err      error
}

// Create starts a file that Commit puts at path, in place of any file there. Its folder must exist.
// A symbolic link is followed, and the permissions of an earlier file are kept.
func Create(path string) (*File, error) {
	f := &File{name: path}
	if err := f.open(); err != nil {
		f.Discard()
		return nil, Failure(path, err)
	}
	f.Writer = bufio.NewWriterSize(namedWriter{f}, 64<<10)
	return f, nil
}

func (f *File) open() (err error) {
	earlier, _ := os.Stat(f.name)
	switch descriptor, named := descriptorNamed(f.name); {
	case named: // it may be redirected to a file, which a rename would take from under the shell
		if descriptor, err = unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 0); err == nil {
			f.file = os.NewFile(uintptr(descriptor), f.name)
		}
		return err
	case earlier == nil:
	case earlier.IsDir():
		return errors.New("it is a folder")
	case !earlier.Mode().IsRegular():
		f.file, err = os.OpenFile(f.name, os.O_WRONLY, 0)
		return err
	}
	if f.draft, err = newDraft(f.name); err != nil {
		return err
	}
	if f.file, err = os.Create(f.draft.path); err == nil && earlier != nil {
		_ = f.file.Chmod(earlier.Mode().Perm()) // FAT on a memory stick has no permissions to keep
	}
	return err
}

func descriptorNamed(path string) (int, bool) {
	if standard := slices.Index([]string{"/dev/stdout", "/dev/stderr"}, path); standard >= 0 {
		return 1 + standard, true
	}
	number, found := strings.CutPrefix(path, "/dev/fd/")
	descriptor, err := strconv.Atoi(number)
	return descriptor, found && err == nil
}

// WriteFile writes data to path, whole or not at all.
func WriteFile(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Write puts what fill writes at path, unless fill or a write fails.
func Write(path string, fill func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := fill(f); err != nil {
		return err
	}
	return f.Commit()
}

// Finish implements Output.
func (f *File) Finish() error {
	if f.finished {
		return f.err
	}
	f.finished = true
	if f.err = f.Flush(); f.err == nil && f.draft != nil {
		f.err = Failure(f.name, f.file.Sync())
	}
	if err := f.file.Close(); f.err == nil {
		f.err = Failure(f.name, err)
	}
	return f.err
}

// Commit implements Output.
func (f *File) Commit() error {
	if err := f.Finish(); err != nil || f.draft == nil {
		return err
	}
	defer f.Discard()
	return Failure(f.name, os.Rename(f.draft.path, f.draft.destination))
}

// Discard implements Output.
func (f *File) Discard() {
	if f.file != nil {
		f.file.Close()
	}
	f.draft.remove()
}

// namedWriter gives write errors the name that the user knows.
type namedWriter struct{ f *File }

func (w namedWriter) Write(p []byte) (int, error) {
	// The disk starts on each megabyte at once, so that Finish has little left to wait for. Finish reports any failure.
	if f := w.f; f.draft != nil {
		if f.unsynced += len(p); f.unsynced > 1<<20 {
			f.unsynced, _ = 0, unix.SyncFileRange(int(f.file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
		}
	}
	n, err := w.f.file.Write(p)
	return n, Failure(w.f.name, err)
}

// Failure words an error in writing an output. It names the destination in place of the draft, which the
// user has never heard of. It returns nil for nil.
func Failure(name string, err error) error {
	var pathError *fs.PathError
	var linkError *os.LinkError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &pathError):
		err = pathError.Err
	case errors.As(err, &linkError):
		err = linkError.Err
	}
	if _, missing := os.Stat(filepath.Dir(filepath.Clean(name))); errors.Is(missing, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: the folder %s does not exist; create it first", name, filepath.Dir(filepath.Clean(name)))
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}

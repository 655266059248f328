package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Folder is an Output that holds files.
type Folder struct {
	name        string
	draft       *draft
	replaceable func(path string) error
}

// CreateFolder starts a folder that Commit puts at path. If a folder with anything in it is there, replaceable
// is asked about it, now and again at Commit, and returns the reason to leave it alone, or nil.
func CreateFolder(path string, replaceable func(path string) error) (*Folder, error) {
	f := &Folder{name: path, replaceable: replaceable}
	_, err := f.occupied()
	if err == nil {
		f.draft, err = newDraft(path)
	}
	if err == nil {
		err = os.Mkdir(f.draft.path, 0o777)
	}
	if err != nil {
		f.Discard()
		return nil, Failure(path, err)
	}
	return f, nil
}

// occupied reports whether the destination has contents, with an error unless they may be replaced.
func (f *Folder) occupied() (bool, error) {
	info, _ := os.Stat(f.name)
	switch working, _ := os.Stat("."); {
	case info == nil:
		return false, nil
	case !info.IsDir():
		return true, errors.New("it is a file, not a folder; choose another name")
	case os.SameFile(info, working): // the user's shell would be left in a folder that is gone
		return true, errors.New("it is the working folder; name a new folder inside it")
	}
	entries, err := os.ReadDir(f.name)
	if err != nil || len(entries) == 0 {
		return false, err
	}
	return true, f.replaceable(f.name)
}

// Join returns where to write a file so that it ends up in the folder under the given name.
func (f *Folder) Join(name string) string { return filepath.Join(f.draft.path, name) }

// Finish implements Output.
func (f *Folder) Finish() error {
	return Failure(f.name, filepath.WalkDir(f.draft.path, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return file.Sync()
	}))
}

// Commit implements Output.
func (f *Folder) Commit() error {
	defer f.Discard()
	if err := f.Finish(); err != nil {
		return err
	}
	occupied, err := f.occupied()
	switch {
	case err != nil:
	case occupied:
		err = exchange(f.draft.path, f.draft.destination)
	default:
		err = unix.Rename(f.draft.path, f.draft.destination) // unlike os.Rename, this may replace an empty folder
	}
	return Failure(f.name, err)
}

// Discard implements Output.
func (f *Folder) Discard() { f.draft.remove() }

// exchange puts the draft at the destination, and the earlier folder in the draft's hidden folder.
func exchange(draft, destination string) error {
	if unix.Renameat2(unix.AT_FDCWD, draft, unix.AT_FDCWD, destination, unix.RENAME_EXCHANGE) == nil {
		return nil
	}
	// NFS and exFAT cannot swap. The earlier folder steps aside under a visible name, where a kill leaves it whole.
	aside := destination + ".replaced"
	if err := os.Rename(destination, aside); err != nil {
		return err
	}
	if err := os.Rename(draft, destination); err != nil {
		return errors.Join(err, os.Rename(aside, destination))
	}
	return os.RemoveAll(aside)
}

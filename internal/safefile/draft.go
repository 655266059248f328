package safefile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// draft is an output that is not yet in place. It sits in a hidden folder beside its destination, which its
// process keeps locked: so the next run can tell what a killed one left behind, and clear it away.
type draft struct {
	destination string
	path        string
	folder      *os.File
}

// unfinished holds this process's drafts, for DiscardAll.
var unfinished sync.Map

func newDraft(name string) (*draft, error) {
	if name == "" {
		return nil, errors.New("the name is empty")
	}
	destination, err := resolve(name)
	if err != nil {
		return nil, err
	}
	parent, base := filepath.Split(destination)
	digest := sha256.Sum256([]byte(base)) // the name itself may leave no room for a suffix
	prefix := fmt.Sprintf(".unfinished-%x-", digest[:4])
	removeAbandoned(parent, prefix)
	path, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	folder, err := os.Open(path)
	if err != nil {
		os.Remove(path)
		return nil, err
	}
	lock(folder) // where locks do not work, removeAbandoned cannot take one either
	d := &draft{destination: destination, path: filepath.Join(path, "draft"), folder: folder}
	unfinished.Store(d, nil)
	return d, nil
}

// resolve returns the absolute path that a write to name would reach, even through a link to nothing yet.
func resolve(name string) (string, error) {
	for range 40 { // Linux's own limit on links
		parent, base := filepath.Split(strings.TrimRight(name, "/"))
		parent, err := filepath.EvalSymlinks(parent + ".")
		if err != nil {
			return "", err
		}
		path := filepath.Join(parent, base)
		if info, _ := os.Lstat(path); info == nil || info.Mode()&os.ModeSymlink == 0 {
			return filepath.Abs(path)
		}
		if name, err = os.Readlink(path); err != nil {
			return "", err
		}
		if !filepath.IsAbs(name) {
			name = parent + "/" + name
		}
	}
	return "", unix.ELOOP
}

func lock(folder *os.File) bool {
	return unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil
}

func removeAbandoned(parent, prefix string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		folder, err := os.Open(filepath.Join(parent, entry.Name()))
		if err != nil {
			continue
		}
		// A folder without a draft may be one that its process has yet to lock.
		if _, err := os.Lstat(filepath.Join(folder.Name(), "draft")); err == nil && lock(folder) {
			os.RemoveAll(folder.Name())
		}
		folder.Close()
	}
}

func (d *draft) remove() {
	if _, live := unfinished.LoadAndDelete(d); live {
		os.RemoveAll(d.folder.Name())
		d.folder.Close()
	}
}

// DiscardAll removes every output that is not yet committed. It is for a signal handler that is about to exit.
func DiscardAll() {
	for d := range unfinished.Range {
		d.(*draft).remove()
	}
}

package safefile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// expectTree compares everything under root with "name=contents" for files and "name/" for folders.
func expectTree(t *testing.T, root, want string) {
	t.Helper()
	var got []string
	must(t, filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if name, inside := strings.CutPrefix(path, root+"/"); inside && entry.IsDir() {
			got = append(got, name+"/")
		} else if inside {
			data, _ := os.ReadFile(path)
			got = append(got, name+"="+string(data))
		}
		return err
	}))
	if strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "unfinished") {
		t.Errorf("got %v, want %q", err, want)
	}
}

func anyFolder(string) error { return nil }

func folderWith(t *testing.T, path, name string, replaceable func(string) error) *Folder {
	t.Helper()
	folder, err := CreateFolder(path, replaceable)
	must(t, err)
	must(t, os.WriteFile(folder.Join(name), []byte("x"), 0o666))
	return folder
}

func TestAFileIsReplacedOnlyByAWholeOne(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	must(t, WriteFile("out", []byte("old")), os.Chmod("out", 0o600))
	expectError(t, Write("out", func(w io.Writer) error {
		fmt.Fprint(w, strings.Repeat("half", 1e5))
		return errors.New("gave up")
	}), "gave up")
	expectTree(t, root, "out=old")

	must(t, WriteFile("./out", []byte("new")))
	expectTree(t, root, "out=new")
	if info, _ := os.Stat("out"); info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v", info.Mode())
	}
}

func TestLinksLongNamesAndDevices(t *testing.T) {
	root, long := t.TempDir(), strings.Repeat("n", 255)
	must(t, os.Symlink(long, root+"/latest"), WriteFile(root+"/latest", []byte("1")), WriteFile(root+"/latest", []byte("2")))
	expectTree(t, root, "latest=2 "+long+"=2")

	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	must(t, WriteFile(fmt.Sprint("/dev/fd/", writer.Fd()), []byte("piped")), writer.Close())
	if got, _ := io.ReadAll(reader); string(got) != "piped" {
		t.Errorf("%q", got)
	}
}

func TestAnOpenDescriptorIsWrittenNotReplaced(t *testing.T) {
	root := t.TempDir()
	redirected, err := os.Create(root + "/log")
	must(t, err)
	defer redirected.Close()
	fmt.Fprint(redirected, "before,")
	must(t, WriteFile(fmt.Sprint("/dev/fd/", redirected.Fd()), []byte("rows,")))
	fmt.Fprint(redirected, "after")
	expectTree(t, root, "log=before,rows,after")
}

func TestWrongDestinationsAreNamed(t *testing.T) {
	root := t.TempDir()
	must(t, WriteFile(root+"/file", nil))
	expectError(t, WriteFile(root+"/absent/out", nil), "the folder "+root+"/absent does not exist")
	expectError(t, WriteFile(root, nil), "it is a folder")
	expectError(t, WriteFile("", nil), "name is empty")
	_, err := CreateFolder(root+"/file", anyFolder)
	expectError(t, err, "it is a file")
	expectTree(t, root, "file=")
}

func TestAFolderIsReplacedOnlyWithLeave(t *testing.T) {
	root := t.TempDir()
	refuse := func(string) error { return errors.New("not ours") }
	must(t, os.Mkdir(root+"/out", 0o777), folderWith(t, root+"/out/", "a", refuse).Commit()) // an empty one needs no leave
	_, err := CreateFolder(root+"/out", refuse)
	expectError(t, err, "not ours")
	folderWith(t, root+"/out", "b", anyFolder).Discard()
	expectTree(t, root, "out/ out/a=x")
	must(t, folderWith(t, root+"/out", "c", anyFolder).Commit())
	expectTree(t, root, "out/ out/c=x")

	late := folderWith(t, root+"/late", "d", refuse)
	must(t, os.Rename(root+"/out", root+"/late"))
	expectError(t, late.Commit(), "not ours")
	expectTree(t, root, "late/ late/c=x")
}

func TestTheWorkingFolderIsNotReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := CreateFolder(".", anyFolder)
	expectError(t, err, "working folder")
}

func TestTwoWritersOfOneNameDoNotDisturbEachOther(t *testing.T) {
	root := t.TempDir()
	first, err := Create(root + "/out")
	must(t, err, WriteFile(root+"/out", []byte("second")))
	fmt.Fprint(first, "first")
	must(t, first.Commit())
	expectTree(t, root, "out=first")
}

func TestDiscardAll(t *testing.T) {
	root := t.TempDir()
	folder := folderWith(t, root+"/out", "a", anyFolder)
	DiscardAll()
	expectError(t, folder.Commit(), "cannot write")
	expectTree(t, root, "")
}

// TestMain lets the test binary play a program that meets a fate while it writes over a file and a folder.
func TestMain(m *testing.M) {
	fate := os.Getenv("SAFEFILE_FATE")
	if fate == "" {
		os.Exit(m.Run())
	}
	if err := meet(fate); err != nil {
		fmt.Fprint(os.Stderr, err)
		os.Exit(1)
	}
}

func meet(fate string) error {
	folder, err := CreateFolder("bag", anyFolder)
	if err != nil {
		return err
	}
	defer folder.Discard()
	file, err := Create("out")
	if err != nil {
		return err
	}
	defer file.Discard()
	switch fmt.Fprint(file, strings.Repeat("new", 30_000)); fate {
	case "kill":
		return syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case "full": // a limit on file size fails writes as a full disk does, and needs no privilege
		signal.Ignore(syscall.SIGXFSZ)
		err = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100_000, Max: 100_000})
		fmt.Fprint(file, strings.Repeat("new", 10_000))
	}
	return errors.Join(err, CommitAll(folder, file))
}

func TestAKillOrAFullDiskDestroysNothing(t *testing.T) {
	root := t.TempDir()
	must(t, WriteFile(root+"/out", []byte("old")), folderWith(t, root+"/bag", "old", anyFolder).Commit())
	run := func(fate string) error {
		self, err := os.Executable()
		must(t, err)
		command := exec.Command(self)
		command.Dir, command.Env = root, append(os.Environ(), "SAFEFILE_FATE="+fate)
		output, err := command.CombinedOutput()
		return fmt.Errorf("%s (%w)", output, err)
	}
	expectError(t, run("kill"), "killed")
	if left, _ := filepath.Glob(root + "/.unfinished-*"); len(left) != 2 {
		t.Errorf("the kill came at the wrong time: %v", left)
	}
	expectError(t, run("full"), "cannot write out: file too large") // and it clears away what the kill left
	expectTree(t, root, "bag/ bag/old=x out=old")
}

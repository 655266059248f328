//go:build ros2

package ros2_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"landmark_ekf/internal/testenv"
)

// patience is how long a failing test waits.
const patience = time.Minute

var (
	raceDetector bool
	raceBinary   string
	lastDomain   atomic.Int32
)

func TestMain(m *testing.M) {
	if interfaces, _ := net.Interfaces(); len(interfaces) != 1 {
		fmt.Println("These tests would talk to the robots on your network. Run scripts/ros2-test.")
		os.Exit(1)
	}
	if raceDetector {
		folder, err := os.MkdirTemp("", "ekf_node")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(folder)
		raceBinary = filepath.Join(folder, "ekf_node")
		if said, err := exec.Command("go", "build", "-race", "-o", raceBinary, testenv.Root("cmd", "ekf_node")).CombinedOutput(); err != nil {
			panic(string(said))
		}
	}
	m.Run()
}

// A domain is a ROS graph that one test has to itself.
type domain struct {
	*testing.T
	env   []string
	alive context.Context // ends when a node dies, so that nobody goes on waiting for it
	died  context.CancelFunc
}

func newDomain(t *testing.T) *domain {
	t.Parallel()
	const domains = 100 // Higher ones use ephemeral ports.
	d := &domain{T: t, env: append(os.Environ(),
		fmt.Sprint("ROS_DOMAIN_ID=", lastDomain.Add(1)%domains), "ROS_LOG_DIR="+t.TempDir(), "GORACE=atexit_sleep_ms=0")}
	d.alive, d.died = context.WithCancel(context.Background())
	t.Cleanup(d.died)
	return d
}

func (d *domain) command(name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(d.alive, name, args...)
	command.Env = d.env
	return command
}

func (d *domain) binary() string {
	if raceDetector {
		return raceBinary
	}
	return testenv.Binary(d)
}

// eventually repeats a step, which must itself pause, until it succeeds.
func (d *domain) eventually(what string, step func() bool) {
	d.Helper()
	for deadline := time.Now().Add(patience); !step(); {
		if time.Now().After(deadline) || d.alive.Err() != nil {
			d.Fatalf("still waiting for %s", what)
		}
	}
}

// A process is a running ekf_node. It must last until it is stopped, and then exit with 0.
type process struct {
	*domain
	cmd      *exec.Cmd
	log      string
	stopping atomic.Bool
	ended    chan error
}

func (d *domain) startNode(args ...string) *process {
	d.Helper()
	return d.start(d.binary(), append([]string{"--ros-args"}, args...)...)
}

func (d *domain) start(executable string, args ...string) *process {
	d.Helper()
	p := &process{domain: d, log: filepath.Join(d.TempDir(), "log"), ended: make(chan error, 1)}
	p.cmd = d.command(executable, args...)
	log, err := os.Create(p.log)
	if err != nil {
		d.Fatal(err)
	}
	defer log.Close()
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if err := p.cmd.Start(); err != nil {
		d.Fatal(err)
	}
	go func() {
		p.ended <- p.cmd.Wait()
		if !p.stopping.Load() {
			d.died()
		}
	}()
	d.Cleanup(func() {
		if !p.stopping.Load() {
			p.stop(os.Interrupt)
		}
		if d.Failed() {
			d.Logf("the node said:\n%s", p.said())
		}
	})
	return p
}

func (p *process) stop(signal os.Signal) {
	p.Helper()
	p.stopping.Store(true)
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.Errorf("the node ended by itself: %v", <-p.ended)
		return
	}
	defer time.AfterFunc(patience, func() { _ = p.cmd.Process.Kill() }).Stop()
	start := time.Now()
	if err := <-p.ended; err != nil {
		p.Errorf("after %v the node ended with: %v", signal, err)
	}
	p.Logf("stopped in %v", time.Since(start).Round(time.Millisecond))
}

// kill ends the node as a crash would.
func (p *process) kill() {
	p.Helper()
	p.stopping.Store(true)
	if err := p.cmd.Process.Kill(); err != nil {
		p.Fatal(err)
	}
	if err := <-p.ended; err == nil {
		p.Error("the node outlived the kill")
	}
}

func (p *process) said() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

func (p *process) awaitLog(words string) {
	p.Helper()
	p.eventually(fmt.Sprintf("%q in the log", words), func() bool {
		time.Sleep(20 * time.Millisecond)
		return strings.Contains(p.said(), words)
	})
}

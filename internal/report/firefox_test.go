//go:build browser

package report

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Debian has no driver for Firefox. So each page walks through itself, and hands in its faults by asking for the next.
func TestFirefoxDrawsEveryKindOfRun(t *testing.T) {
	var names, pages []string
	for name, c := range everyKindOfRun(t) {
		page, _ := c.render()
		page = strings.Replace(page, "<title>", `<script>thrown = []; onerror = message => thrown.push(message)</script><title>`, 1)
		script := fmt.Sprintf(`<script>%s
			try { thrown.push(...walk()); } catch (fault) { thrown.push(fault); }
			location = '/?page=%d&faults=' + encodeURIComponent(thrown.join('\n'));</script></body>`, walk, len(pages)+1)
		names, pages = append(names, name), append(pages, strings.Replace(page, "</body>", script, 1))
	}
	asked := make(chan url.Values, len(pages)+1)
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		var next int
		if _, err := fmt.Sscan(r.FormValue("page"), &next); err == nil && next < len(pages) {
			fmt.Fprint(w, pages[next])
		}
		asked <- r.Form
	})
	server := httptest.NewServer(mux)
	defer server.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	home := t.TempDir()
	firefox := exec.CommandContext(ctx, "firefox-esr", "--headless", "--no-remote", "--profile", home, server.URL+"/?page=0")
	firefox.Env, firefox.SysProcAttr = append(firefox.Environ(), "HOME="+home), &syscall.SysProcAttr{Setpgid: true}
	firefox.Cancel = func() error { return syscall.Kill(-firefox.Process.Pid, syscall.SIGKILL) } // with its children
	must(0, firefox.Start())
	defer func() {
		cancel()
		_ = firefox.Wait() // it was killed
	}()
	for i := -1; i < len(pages); i++ {
		select {
		case form := <-asked:
			if faults := form.Get("faults"); faults != "" {
				t.Errorf("%s:\n%s", names[i], faults)
			}
		case <-ctx.Done():
			t.Fatalf("Firefox stopped after %d pages", i+1)
		}
	}
}

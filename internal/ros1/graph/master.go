package graph

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/bluenviron/goroslib/v2/pkg/apimaster"
)

const (
	callTimeout  = 10 * time.Second
	pollInterval = 250 * time.Millisecond
)

// Master is a ROS master as one node calls it.
type Master struct {
	uri, address, caller string
}

// NewMaster returns the master at uri, for calls by the node of that name. It makes no call.
func NewMaster(uri, caller string) (*Master, error) {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "http" || parsed.Hostname() == "" {
		return nil, fmt.Errorf("the master's address %q is not a URL: set ROS_MASTER_URI to one like http://localhost:11311", uri)
	}
	return &Master{uri: uri, address: net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), "11311")), caller: caller}, nil
}

// Wait returns once the master answers or ctx ends. It calls absent if the first try fails.
func (m *Master) Wait(ctx context.Context, absent func(error)) error {
	for first := true; ; first = false {
		_, err := m.api(ctx).GetURI()
		if err == nil {
			return nil
		}
		if first && ctx.Err() == nil {
			absent(err)
		}
		if !sleep(ctx, pollInterval) {
			return ctx.Err()
		}
	}
}

func (m *Master) api(ctx context.Context) *apimaster.Client {
	return apimaster.NewClient(m.address, m.caller, httpClient(ctx))
}

// direct ignores http_proxy, as ROS does, and keeps no idle connection, which would hold a thread of the master.
var direct = &http.Transport{DisableKeepAlives: true}

// httpClient ties calls to ctx, which goroslib's clients do not take.
func httpClient(ctx context.Context) *http.Client {
	return &http.Client{Transport: cancellable{ctx}}
}

type cancellable struct{ ctx context.Context }

func (c cancellable) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(c.ctx)
	time.AfterFunc(callTimeout, cancel) // the body is read after RoundTrip returns
	return direct.RoundTrip(request.WithContext(ctx))
}

// sleep reports whether the whole interval passed before ctx ended.
func sleep(ctx context.Context, interval time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(interval):
		return true
	}
}

package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"

	"landmark_ekf/internal/ros1"
	"landmark_ekf/internal/ros1/graph"
)

const (
	helperEcho       = "echo-ros1"
	topicPose        = "/ekf_pose"
	topicDiagnostics = "/diagnostics"
)

// echoROS1 is the baseline: on the node's own transport, it takes the same messages, decodes none,
// and sends each odometry message back.
func echoROS1([]string) error {
	runtime.GOMAXPROCS(1)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	echo, err := join(ctx, "/echo")
	if err != nil {
		return err
	}
	defer echo.Close()
	out, err := echo.Advertise(topicPose, ros1.WireType("nav_msgs/Odometry"), false)
	for _, topic := range []string{"/odom", "/imu", "/landmarks", "/tf", "/tf_static"} {
		err = errors.Join(err, echo.Subscribe(graph.Topic{Name: topic}))
	}
	if err == nil {
		receive(echo, func(m graph.Message) {
			if m.Link.Topic() == "/odom" {
				out.Publish(m.Data)
			}
		})
	}
	return err
}

package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"

	"github.com/bluenviron/goroslib/v2"
	"github.com/bluenviron/goroslib/v2/pkg/msgs/nav_msgs"
	"github.com/bluenviron/goroslib/v2/pkg/msgs/sensor_msgs"
	"github.com/bluenviron/goroslib/v2/pkg/msgs/tf2_msgs"

	"landmark_ekf/internal/ros1"
	"landmark_ekf/internal/ros1/graph"
)

const (
	helperEcho       = "echo-ros1"
	helperRawEcho    = "raw-echo-ros1"
	topicPose        = "/ekf_pose"
	topicDiagnostics = "/diagnostics"
)

// echoROS1 is the baseline: a plain goroslib node that takes the odometry, the IMU and TF, and sends each odometry
// message back. Like ekf_node it runs on one thread, which makes it cheaper.
func echoROS1([]string) error {
	runtime.GOMAXPROCS(1)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	echo, err := goroslib.NewNode(goroslib.NodeConf{Name: "echo"})
	if err != nil {
		return err
	}
	defer echo.Close()
	out, err := goroslib.NewPublisher(goroslib.PublisherConf{Node: echo, Topic: topicPose, Msg: &nav_msgs.Odometry{}})
	if err != nil {
		return err
	}
	defer out.Close()
	for _, topic := range []goroslib.SubscriberConf{
		{Node: echo, Topic: "/odom", Callback: func(m *nav_msgs.Odometry) { out.Write(m) }},
		{Node: echo, Topic: "/imu", Callback: func(*sensor_msgs.Imu) {}},
		{Node: echo, Topic: "/tf", Callback: func(*tf2_msgs.TFMessage) {}},
	} {
		subscriber, err := goroslib.NewSubscriber(topic)
		if err != nil {
			return err
		}
		defer subscriber.Close()
	}
	<-ctx.Done()
	return nil
}

// rawEchoROS1 does the same on ekf_node's own transport and decodes nothing, which shows what the localizing itself adds.
func rawEchoROS1([]string) error {
	runtime.GOMAXPROCS(1)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	echo, err := join(ctx, "/raw_echo")
	if err != nil {
		return err
	}
	defer echo.Close()
	out, err := echo.Advertise(topicPose, ros1.WireType(typeOdometry), false)
	for _, topic := range []string{"/odom", "/imu", "/tf"} {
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

package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"landmark_ekf/internal/ros2/rcl"
)

// echo takes every sensor message, decodes none, and sends the odometry's bytes back.
// When interrupted, it prints how many IMU messages came.
func echo(args []string) error {
	ros, err := rcl.Open("echo", args)
	if err != nil {
		return err
	}
	defer ros.Close()
	out, err := ros.Advertise("ekf_pose", odometryType, rcl.QoS{Depth: 1, Latched: true})
	if err != nil {
		return err
	}
	var subscriptions [len(sensors)]*rcl.Subscription
	var sources []rcl.Source
	for i, s := range sensors {
		if subscriptions[i], err = ros.Subscribe(s.topic, s.typeName, rcl.QoS{Depth: 200, BestEffort: true}); err != nil {
			return err
		}
		sources = append(sources, subscriptions[i])
	}
	interrupt, err := ros.NewGuard()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	defer context.AfterFunc(ctx, interrupt.Trigger)()
	set, err := ros.NewWaitSet(append(sources, interrupt)...)
	if err != nil {
		return err
	}
	defer set.Close()
	var counts [len(sensors)]int
	for ctx.Err() == nil {
		if err := set.Wait(rcl.Forever); err != nil {
			return err
		}
		for i, subscription := range subscriptions {
			if !set.Ready(i) {
				continue
			}
			m, taken, err := subscription.Take()
			if taken {
				if counts[i]++; i == odometry {
					err = out.Publish(m.Data)
				}
			}
			if err != nil {
				return err
			}
		}
	}
	_, err = fmt.Println(counts[imu])
	return err
}

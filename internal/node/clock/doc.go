// Package clock keeps the node's time. Three clocks meet here, and any of them may jump:
//
//   - the driver's clock, which gives each message its arrival time;
//   - ROS time, which is /clock under use_sim_time and otherwise the driver's clock;
//   - the clock of the sensors' stamps, which is years behind both when an old recording is played.
//
// [Clock] turns the first two into monotonic time. [Timeline] follows the third, and answers each stamp with
// accept, refuse or jump. Neither reads a real clock, and neither allocates after it is made.
package clock

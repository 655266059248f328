package sensor

// ScaleStates returns the states that only a known distance can reveal. Each is 0 until a range has been measured.
func (s *LandmarkSensor) ScaleStates() [3]int { return [...]int{s.rangeScale, s.rangeOffset, s.growth} }

// HeightError returns the state of what the map lacks of a landmark's squared height, or 0 if there is none.
func (s *LandmarkSensor) HeightError() int { return s.heightError }

// Stretch returns the state that scales the bearings, or 0 until one has been measured.
func (s *LandmarkSensor) Stretch() int { return s.stretch }

// BearingOffset returns the state of the angle by which the sensor is turned, or 0 until a bearing has been measured.
func (s *LandmarkSensor) BearingOffset() int { return s.bearingOffset }

string name
uint8 type
string description
string additional_constraints
bool read_only
bool dynamic_typing
FloatingPointRange[<=1] floating_point_range
IntegerRange[<=1] integer_range

uint8 id
string label

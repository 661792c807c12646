func.func @f(%v: vector<2000000000xf32>) {
  %all:2000000000 = vector.to_elements %v : vector<2000000000xf32>
  return
}

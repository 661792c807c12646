func.func @f(%t: tensor<?xi8>, %v: vector<2000000000xi8>) -> tensor<?xi8> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_write %v, %t[%c0] : vector<2000000000xi8>, tensor<?xi8>
  return %r : tensor<?xi8>
}

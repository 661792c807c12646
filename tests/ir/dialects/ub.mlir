// RUN: tests/round-trip %s

func.func @all() -> i32 {
  %0 = ub.poison : i32
  %1 = ub.poison <#ub.poison> : vector<4xf32>
  %2 = ub.poison {note} : tensor<?xf32>
  ub.unreachable
}

// RUN: tests/round-trip %s

func.func @floats(%x: f32, %n: i32, %v: vector<4xf16>, %t: tensor<?xf64>) {
  %absf = math.absf %x : f32
  %acos = math.acos %x : f32
  %acosh = math.acosh %x : f32
  %asin = math.asin %x : f32
  %asinh = math.asinh %x : f32
  %atan = math.atan %x : f32
  %atanh = math.atanh %x : f32
  %cbrt = math.cbrt %x : f32
  %ceil = math.ceil %x : f32
  %cos = math.cos %x : f32
  %cosh = math.cosh %x : f32
  %erf = math.erf %x : f32
  %erfc = math.erfc %x : f32
  %exp = math.exp %x : f32
  %exp2 = math.exp2 %x : f32
  %expm1 = math.expm1 %x : f32
  %floor = math.floor %x : f32
  %log = math.log %x : f32
  %log10 = math.log10 %x : f32
  %log1p = math.log1p %x : f32
  %log2 = math.log2 %x : f32
  %round = math.round %x : f32
  %roundeven = math.roundeven %x : f32
  %rsqrt = math.rsqrt %x : f32
  %sin = math.sin %x : f32
  %sinh = math.sinh %x : f32
  %sqrt = math.sqrt %x : f32
  %tan = math.tan %x : f32
  %tanh = math.tanh %x : f32
  %trunc = math.trunc %x : f32
  %isfinite = math.isfinite %x : f32
  %isinf = math.isinf %x : f32
  %isnan = math.isnan %x : f32
  %isnormal = math.isnormal %x : f32
  %atan2 = math.atan2 %v, %v : vector<4xf16>
  %copysign = math.copysign %v, %v : vector<4xf16>
  %powf = math.powf %v, %v : vector<4xf16>
  %0 = math.exp %t fastmath<afn> {note} : tensor<?xf64>
  %1 = math.isnan %v {fastmath = #arith.fastmath<ninf>} : vector<4xf16>
  %2 = math.clampf %x to [%exp, %log] fastmath<nnan> : f32
  %3 = math.fma %x, %exp, %log : f32
  %4 = math.fpowi %x, %n : f32, i32
  %5:2 = math.sincos %t : tensor<?xf64>
  return
}

func.func @integers(%n: i32, %v: vector<4xindex>) {
  %absi = math.absi %n : i32
  %ctlz = math.ctlz %n : i32
  %ctpop = math.ctpop %n : i32
  %cttz = math.cttz %n : i32
  %ipowi = math.ipowi %v, %v : vector<4xindex>
  return
}

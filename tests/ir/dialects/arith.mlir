// RUN: tests/round-trip %s

func.func @constants() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 0 : index
  %2 = arith.constant -7 : i32
  %3 = arith.constant 255 : i8
  %4 = arith.constant 9
  %5 = arith.constant true
  %6 = arith.constant 0 : i1
  %7 = arith.constant 100000000000000000000000000000000000000000000000000 : i256
  %8 = arith.constant {note} 1.5 : f32
  %9 = arith.constant dense<[1, 2]> : tensor<2xi32>
  %10 = arith.constant dense<1.0> : vector<[4]xf32>
  %11 = arith.constant sparse<[[1]], [2.0]> : tensor<4xf32>
  return
}

func.func @integers(%a: i32, %n: index, %v: vector<[4]xi8>, %t: tensor<?xi64>) {
  %addi = arith.addi %a, %a : i32
  %subi = arith.subi %a, %a : i32
  %muli = arith.muli %a, %a : i32
  %shli = arith.shli %a, %a : i32
  %shrsi = arith.shrsi %a, %a : i32
  %shrui = arith.shrui %a, %a : i32
  %divsi = arith.divsi %a, %a : i32
  %divui = arith.divui %a, %a : i32
  %ceildivsi = arith.ceildivsi %a, %a : i32
  %ceildivui = arith.ceildivui %a, %a : i32
  %floordivsi = arith.floordivsi %a, %a : i32
  %remsi = arith.remsi %a, %a : i32
  %remui = arith.remui %a, %a : i32
  %andi = arith.andi %a, %a : i32
  %ori = arith.ori %a, %a : i32
  %xori = arith.xori %a, %a : i32
  %maxsi = arith.maxsi %a, %a : i32
  %maxui = arith.maxui %a, %a : i32
  %minsi = arith.minsi %a, %a : i32
  %minui = arith.minui %a, %a : i32
  %0 = arith.addi %n, %n overflow<nsw> : index
  %1 = arith.muli %v, %v overflow<nuw, nsw> {note} : vector<[4]xi8>
  %2 = arith.subi %t, %t overflow<none> : tensor<?xi64>
  %3 = arith.divsi %a, %a exact : i32
  %4 = arith.shrui %a, %a exact {note} : i32
  %5:2 = arith.addui_extended %v, %v : vector<[4]xi8>, vector<[4]xi1>
  %6:2 = arith.mulsi_extended %a, %a : i32
  %7:2 = arith.mului_extended %t, %t : tensor<?xi64>
  return
}

func.func @floats(%x: f32, %t: tensor<*xbf16>) {
  %addf = arith.addf %x, %x : f32
  %subf = arith.subf %x, %x : f32
  %mulf = arith.mulf %x, %x : f32
  %divf = arith.divf %x, %x : f32
  %remf = arith.remf %x, %x : f32
  %maximumf = arith.maximumf %x, %x : f32
  %minimumf = arith.minimumf %x, %x : f32
  %maxnumf = arith.maxnumf %x, %x : f32
  %minnumf = arith.minnumf %x, %x : f32
  %0 = arith.negf %x : f32
  %1 = arith.negf %t fastmath<fast> : tensor<*xbf16>
  %2 = arith.addf %x, %x fastmath<ninf, nnan> {note} : f32
  %3 = arith.mulf %x, %x fastmath<reassoc,nnan,ninf,nsz,arcp,contract,afn> : f32
  return
}

func.func @comparisons(%a: i32, %x: f32, %v: vector<2x[4]xindex>, %t: tensor<?xf16>) {
  %i_eq = arith.cmpi eq, %a, %a : i32
  %i_ne = arith.cmpi ne, %a, %a : i32
  %i_slt = arith.cmpi slt, %a, %a : i32
  %i_sle = arith.cmpi sle, %a, %a : i32
  %i_sgt = arith.cmpi sgt, %a, %a : i32
  %i_sge = arith.cmpi sge, %a, %a : i32
  %i_ult = arith.cmpi ult, %a, %a : i32
  %i_ule = arith.cmpi ule, %a, %a : i32
  %i_ugt = arith.cmpi ugt, %a, %a : i32
  %i_uge = arith.cmpi uge, %a, %a : i32
  %f_false = arith.cmpf false, %x, %x : f32
  %f_oeq = arith.cmpf oeq, %x, %x : f32
  %f_ogt = arith.cmpf ogt, %x, %x : f32
  %f_oge = arith.cmpf oge, %x, %x : f32
  %f_olt = arith.cmpf olt, %x, %x : f32
  %f_ole = arith.cmpf ole, %x, %x : f32
  %f_one = arith.cmpf one, %x, %x : f32
  %f_ord = arith.cmpf ord, %x, %x : f32
  %f_ueq = arith.cmpf ueq, %x, %x : f32
  %f_ugt = arith.cmpf ugt, %x, %x : f32
  %f_uge = arith.cmpf uge, %x, %x : f32
  %f_ult = arith.cmpf ult, %x, %x : f32
  %f_ule = arith.cmpf ule, %x, %x : f32
  %f_une = arith.cmpf une, %x, %x : f32
  %f_uno = arith.cmpf uno, %x, %x : f32
  %f_true = arith.cmpf true, %x, %x : f32
  %0 = arith.cmpi "slt", %v, %v : vector<2x[4]xindex>
  %1 = arith.cmpf olt, %t, %t fastmath<nnan> : tensor<?xf16>
  return
}

func.func @selects(%c: i1, %mask: tensor<4xi1>, %x: f32, %t: tensor<4xf32>, %m: memref<4xf32>) {
  %0 = arith.select %c, %x, %x {note} : f32
  %1 = arith.select %c, %t, %t : tensor<4xf32>
  %2 = arith.select %mask, %t, %t : tensor<4xi1>, tensor<4xf32>
  %3 = arith.select %c, %m, %m : memref<4xf32>
  return
}

func.func @casts(%a: i32, %x: f32, %t: tensor<?x2xi32>, %m: memref<4xi32>, %small: vector<8xf4E2M1FN>,
                 %wide: vector<8xf32>, %scale: vector<8xf8E8M0FNU>) {
  %0 = arith.extsi %a : i32 to i64
  %1 = arith.extui %t : tensor<?x2xi32> to tensor<?x2xi64>
  %2 = arith.trunci %a : i32 to i1
  %3 = arith.trunci %a overflow<nsw> : i32 to i8
  %4 = arith.extf %x : f32 to f64
  %5 = arith.extf %x fastmath<contract> : f32 to f64
  %6 = arith.truncf %x : f32 to bf16
  %7 = arith.truncf %x to_nearest_even : f32 to f16
  %8 = arith.truncf %x toward_zero fastmath<none> : f32 to f16
  %9 = arith.sitofp %a : i32 to f32
  %10 = arith.uitofp %t : tensor<?x2xi32> to tensor<?x2xf16>
  %11 = arith.fptosi %x : f32 to i8
  %12 = arith.fptoui %x : f32 to i64
  %13 = arith.bitcast %x : f32 to i32
  %14 = arith.bitcast %m : memref<4xi32> to memref<4xf32>
  %15 = arith.index_cast %a : i32 to index
  %16 = arith.index_cast %m : memref<4xi32> to memref<4xindex>
  %17 = arith.index_castui %15 : index to i16
  %18 = arith.scaling_extf %small, %scale : vector<8xf4E2M1FN>, vector<8xf8E8M0FNU> to vector<8xf32>
  %19 = arith.scaling_truncf %wide, %scale upward fastmath<afn> : vector<8xf32>, vector<8xf8E8M0FNU> to vector<8xf4E2M1FN>
  return
}

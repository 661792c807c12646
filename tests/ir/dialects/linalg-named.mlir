// RUN: tests/round-trip %s
// Every structured op but linalg.generic. tests/unit/linalg_test.c also reads this file, and needs
// the ops on memrefs, where generalizing them removes none.

!f0 = memref<f32>
!f1 = memref<?xf32>
!f2 = memref<?x?xf32>
!f3 = memref<?x?x?xf32>
!f4 = memref<?x?x?x?xf32>
!f5 = memref<?x?x?x?x?xf32>
!f6 = memref<?x?x?x?x?x?xf32>
!q2 = memref<?x?xi8>
!q3 = memref<?x?x?xi8>
!q4 = memref<?x?x?x?xi8>
!q5 = memref<?x?x?x?x?xi8>
!i1 = memref<?xi32>
!i2 = memref<?x?xi32>
!i3 = memref<?x?x?xi32>
!i4 = memref<?x?x?x?xi32>
!i5 = memref<?x?x?x?x?xi32>

#s1 = dense<[2]> : tensor<1xi64>
#d1 = dense<[5]> : tensor<1xi64>
#s2 = dense<[2, 3]> : tensor<2xi64>
#d2 = dense<[5, 6]> : tensor<2xi64>
#s3 = dense<[2, 3, 4]> : tensor<3xi64>
#d3 = dense<[5, 6, 7]> : tensor<3xi64>

#mk = affine_map<(m, n, k) -> (m, k)>
#km = affine_map<(m, n, k) -> (k, m)>
#nk = affine_map<(m, n, k) -> (n, k)>
#k = affine_map<(m, n, k) -> (k)>
#mn = affine_map<(m, n, k) -> (m, n)>

func.func @pointwise(%bound: f64, %f0: !f0, %f1: !f1, %f2: !f2, %i2: !i2, %mask: memref<?x?xi1>,
                     %seed: i32, %value: f32) {
  linalg.copy ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.exp ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.log ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.abs ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.ceil ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.floor ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.negf ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.reciprocal ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.round ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.sqrt ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.rsqrt ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.square ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.tanh ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.erf ins(%f2 : !f2) outs(%f2 : !f2)
  linalg.add ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  linalg.sub ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  linalg.mul ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  linalg.div ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  linalg.div_unsigned ins(%i2, %i2 : !i2, !i2) outs(%i2 : !i2)
  linalg.max ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  linalg.min ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  linalg.powf ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  linalg.select ins(%mask, %f2, %f2 : memref<?x?xi1>, !f2, !f2) outs(%f2 : !f2)
  linalg.fill ins(%value : f32) outs(%f2 : !f2)
  linalg.fill_rng_2d ins(%bound, %bound, %seed : f64, f64, i32) outs(%f2 : !f2)
  linalg.add ins(%value, %f2 : f32, !f2) outs(%f2 : !f2)
  linalg.add ins(%f2, %f0 : !f2, !f0) outs(%f2 : !f2)
  linalg.add ins(%f0, %f0 : !f0, !f0) outs(%f0 : !f0)
  linalg.add ins(%f1, %f1 : !f1, !f1) outs(%f1 : !f1)
  linalg.fill ins(%value : f32) outs(%f0 : !f0)
  linalg.elementwise kind=#linalg.elementwise_kind<sub> ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  linalg.elementwise kind=#linalg.elementwise_kind<tanh>
      indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>]
      ins(%f1 : !f1) outs(%f2 : !f2)
  return
}

func.func @contractions(%f0: !f0, %f1: !f1, %f2: !f2, %f3: !f3, %f4: !f4, %f5: !f5, %i2: !i2,
                        %i3: !i3, %q2: !q2, %q3: !q3, %zero: i16) {
  linalg.quantized_matmul ins(%q2, %q2, %zero, %zero : !q2, !q2, i16, i16) outs(%i2 : !i2)
  linalg.mmt4d ins(%f4, %f4 : !f4, !f4) outs(%f4 : !f4)
  linalg.batch_mmt4d ins(%f5, %f5 : !f5, !f5) outs(%f5 : !f5)
  linalg.quantized_batch_matmul ins(%q3, %q3, %zero, %zero : !q3, !q3, i16, i16) outs(%i3 : !i3)
  linalg.matvec ins(%f2, %f1 : !f2, !f1) outs(%f1 : !f1)
  linalg.vecmat ins(%f1, %f2 : !f1, !f2) outs(%f1 : !f1)
  linalg.batch_matvec ins(%f3, %f2 : !f3, !f2) outs(%f2 : !f2)
  linalg.batch_vecmat ins(%f2, %f3 : !f2, !f3) outs(%f2 : !f2)
  linalg.dot ins(%f1, %f1 : !f1, !f1) outs(%f0 : !f0)
  linalg.matmul ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  linalg.matmul indexing_maps = [#km, #nk, #mn] ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  linalg.matmul indexing_maps = [#mk, #k, #mn] ins(%f2, %f1 : !f2, !f1) outs(%f2 : !f2)
  linalg.batch_matmul ins(%f3, %f3 : !f3, !f3) outs(%f3 : !f3)
  linalg.batch_reduce_matmul ins(%f3, %f3 : !f3, !f3) outs(%f2 : !f2)
  linalg.batch_matmul indexing_maps = [affine_map<(b, m, n, k) -> (m, k)>,
      affine_map<(b, m, n, k) -> (b, n, k)>, affine_map<(b, m, n, k) -> (b, m, n)>]
      ins(%f2, %f3 : !f2, !f3) outs(%f3 : !f3)
  linalg.contract indexing_maps = [#mn, #nk, #mk] ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  return
}

func.func @convolutions(%f1: !f1, %f2: !f2, %f3: !f3, %f4: !f4, %f5: !f5, %f6: !f6, %i4: !i4,
                        %i5: !i5, %q3: !q3, %q4: !q4, %q5: !q5, %zero: i16) {
  linalg.conv_1d ins(%f1, %f1 : !f1, !f1) outs(%f1 : !f1)
  linalg.conv_2d ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  linalg.conv_3d ins(%f3, %f3 : !f3, !f3) outs(%f3 : !f3)
  linalg.conv_1d_nwc_wcf {strides = #s1, dilations = #d1} ins(%f3, %f3 : !f3, !f3) outs(%f3 : !f3)
  linalg.conv_1d_ncw_fcw {strides = #s1, dilations = #d1} ins(%f3, %f3 : !f3, !f3) outs(%f3 : !f3)
  linalg.conv_2d_nhwc_hwcf {strides = #s2, dilations = #d2} ins(%f4, %f4 : !f4, !f4) outs(%f4 : !f4)
  linalg.conv_2d_nhwc_fhwc {strides = #s2, dilations = #d2} ins(%f4, %f4 : !f4, !f4) outs(%f4 : !f4)
  linalg.conv_2d_nhwc_hwcf_q {strides = #s2, dilations = #d2}
      ins(%q4, %q4, %zero, %zero : !q4, !q4, i16, i16) outs(%i4 : !i4)
  linalg.conv_2d_nhwc_fhwc_q {strides = #s2, dilations = #d2}
      ins(%q4, %q4, %zero, %zero : !q4, !q4, i16, i16) outs(%i4 : !i4)
  linalg.conv_2d_nchw_fchw_q {strides = #s2, dilations = #d2}
      ins(%q4, %q4, %zero, %zero : !q4, !q4, i16, i16) outs(%i4 : !i4)
  linalg.conv_2d_nchw_fchw {strides = #s2, dilations = #d2} ins(%f4, %f4 : !f4, !f4) outs(%f4 : !f4)
  linalg.conv_2d_ngchw_fgchw {strides = #s2, dilations = #d2}
      ins(%f5, %f5 : !f5, !f5) outs(%f5 : !f5)
  linalg.conv_2d_ngchw_gfchw {strides = #s2, dilations = #d2}
      ins(%f5, %f5 : !f5, !f5) outs(%f5 : !f5)
  linalg.conv_2d_nhwgc_gfhwc {strides = #s2, dilations = #d2}
      ins(%f5, %f5 : !f5, !f5) outs(%f5 : !f5)
  linalg.conv_2d_nhwgc_gfhwc_q {strides = #s2, dilations = #d2}
      ins(%q5, %q5, %zero, %zero : !q5, !q5, i16, i16) outs(%i5 : !i5)
  linalg.conv_2d_ngchw_gfchw_q {strides = #s2, dilations = #d2}
      ins(%q5, %q5, %zero, %zero : !q5, !q5, i16, i16) outs(%i5 : !i5)
  linalg.conv_3d_ndhwc_dhwcf {strides = #s3, dilations = #d3}
      ins(%f5, %f5 : !f5, !f5) outs(%f5 : !f5)
  linalg.conv_3d_ndhwc_dhwcf_q {strides = #s3, dilations = #d3}
      ins(%q5, %q5, %zero, %zero : !q5, !q5, i16, i16) outs(%i5 : !i5)
  linalg.conv_3d_ncdhw_fcdhw {strides = #s3, dilations = #d3}
      ins(%f5, %f5 : !f5, !f5) outs(%f5 : !f5)
  linalg.depthwise_conv_1d_nwc_wc {strides = #s1, dilations = #d1}
      ins(%f3, %f2 : !f3, !f2) outs(%f3 : !f3)
  linalg.depthwise_conv_1d_ncw_cw {strides = #s1, dilations = #d1}
      ins(%f3, %f2 : !f3, !f2) outs(%f3 : !f3)
  linalg.depthwise_conv_1d_nwc_wcm {strides = #s1, dilations = #d1}
      ins(%f3, %f3 : !f3, !f3) outs(%f4 : !f4)
  linalg.depthwise_conv_2d_nhwc_hwc {strides = #s2, dilations = #d2}
      ins(%f4, %f3 : !f4, !f3) outs(%f4 : !f4)
  linalg.depthwise_conv_2d_nchw_chw {strides = #s2, dilations = #d2}
      ins(%f4, %f3 : !f4, !f3) outs(%f4 : !f4)
  linalg.depthwise_conv_2d_nhwc_hwc_q {strides = #s2, dilations = #d2}
      ins(%q4, %q3, %zero, %zero : !q4, !q3, i16, i16) outs(%i4 : !i4)
  linalg.depthwise_conv_2d_nhwc_hwcm {strides = #s2, dilations = #d2}
      ins(%f4, %f4 : !f4, !f4) outs(%f5 : !f5)
  linalg.depthwise_conv_2d_nhwc_hwcm_q {strides = #s2, dilations = #d2}
      ins(%q4, %q4, %zero, %zero : !q4, !q4, i16, i16) outs(%i5 : !i5)
  linalg.depthwise_conv_3d_ndhwc_dhwc {strides = #s3, dilations = #d3}
      ins(%f5, %f4 : !f5, !f4) outs(%f5 : !f5)
  linalg.depthwise_conv_3d_ncdhw_cdhw {strides = #s3, dilations = #d3}
      ins(%f5, %f4 : !f5, !f4) outs(%f5 : !f5)
  linalg.depthwise_conv_3d_ndhwc_dhwcm {strides = #s3, dilations = #d3}
      ins(%f5, %f5 : !f5, !f5) outs(%f6 : !f6)
  linalg.conv_2d_nhwc_hwcf ins(%f4, %f4 : !f4, !f4) outs(%f4 : !f4)
  linalg.conv_2d_nhwc_hwcf {strides = dense<2> : vector<2xi64>}
      ins(%f4, %f4 : !f4, !f4) outs(%f4 : !f4)
  return
}

func.func @poolings(%f1: !f1, %f2: !f2, %f3: !f3, %f4: !f4, %f5: !f5, %i3: !i3, %i4: !i4, %q2: !q2,
                    %q3: !q3, %q4: !q4) {
  linalg.pooling_nhwc_sum {strides = #s2, dilations = #d2} ins(%f4, %f2 : !f4, !f2) outs(%f4 : !f4)
  linalg.pooling_nchw_sum {strides = #s2, dilations = #d2} ins(%f4, %f2 : !f4, !f2) outs(%f4 : !f4)
  linalg.pooling_nhwc_max {strides = #s2, dilations = #d2} ins(%f4, %f2 : !f4, !f2) outs(%f4 : !f4)
  linalg.pooling_nhwc_max_unsigned {strides = #s2, dilations = #d2}
      ins(%q4, %q2 : !q4, !q2) outs(%i4 : !i4)
  linalg.pooling_nchw_max {strides = #s2, dilations = #d2} ins(%f4, %f2 : !f4, !f2) outs(%f4 : !f4)
  linalg.pooling_nhwc_min {strides = #s2, dilations = #d2} ins(%f4, %f2 : !f4, !f2) outs(%f4 : !f4)
  linalg.pooling_nhwc_min_unsigned {strides = #s2, dilations = #d2}
      ins(%q4, %q2 : !q4, !q2) outs(%i4 : !i4)
  linalg.pooling_nwc_sum {strides = #s1, dilations = #d1} ins(%f3, %f1 : !f3, !f1) outs(%f3 : !f3)
  linalg.pooling_ncw_sum {strides = #s1, dilations = #d1} ins(%f3, %f1 : !f3, !f1) outs(%f3 : !f3)
  linalg.pooling_nwc_max {strides = #s1, dilations = #d1} ins(%f3, %f1 : !f3, !f1) outs(%f3 : !f3)
  linalg.pooling_nwc_max_unsigned {strides = #s1, dilations = #d1}
      ins(%q3, %f1 : !q3, !f1) outs(%i3 : !i3)
  linalg.pooling_ncw_max {strides = #s1, dilations = #d1} ins(%f3, %f1 : !f3, !f1) outs(%f3 : !f3)
  linalg.pooling_nwc_min {strides = #s1, dilations = #d1} ins(%f3, %f1 : !f3, !f1) outs(%f3 : !f3)
  linalg.pooling_nwc_min_unsigned {strides = #s1, dilations = #d1}
      ins(%q3, %f1 : !q3, !f1) outs(%i3 : !i3)
  linalg.pooling_ndhwc_sum {strides = #s3, dilations = #d3} ins(%f5, %f3 : !f5, !f3) outs(%f5 : !f5)
  linalg.pooling_ndhwc_max {strides = #s3, dilations = #d3} ins(%f5, %f3 : !f5, !f3) outs(%f5 : !f5)
  linalg.pooling_ndhwc_min {strides = #s3, dilations = #d3} ins(%f5, %f3 : !f5, !f3) outs(%f5 : !f5)
  return
}

func.func @primitives(%f0: !f0, %f1: !f1, %f2: !f2, %f3: !f3) {
  linalg.map { arith.subf } ins(%f2, %f2 : !f2, !f2) outs(%f2 : !f2)
  linalg.map { math.exp } ins(%f0 : !f0) outs(%f0 : !f0)
  linalg.reduce { arith.addf } ins(%f3 : !f3) outs(%f1 : !f1) dimensions = [0, 2]
  linalg.reduce { arith.mulf } ins(%f1 : !f1) outs(%f0 : !f0) dimensions = [0]
  linalg.transpose ins(%f3 : !f3) outs(%f3 : !f3) permutation = [1, 2, 0]
  linalg.transpose ins(%f3 : !f3) outs(%f3 : !f3) permutation = [2, 0, 1]
  linalg.broadcast ins(%f1 : !f1) outs(%f3 : !f3) dimensions = [2, 0]
  linalg.broadcast ins(%f1 : !f1) outs(%f2 : !f2) dimensions = [0]
  linalg.broadcast ins(%f2 : !f2) outs(%f3 : !f3) dimensions = [0]
  return
}

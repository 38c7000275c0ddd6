title: Common ops, one to a model, against numpy's answer
model: sweep.py:export
stateless: true
steps:
  - load
  - jit_compile
  - {step: resave, readers: [2.12, 2.15, 2.19, 2.22]}
  - {step: tflite, readers: [2.12, 2.15, 2.19, 2.22]}
  - {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}
  - {step: onnxruntime, readers: [2.22]}
  - {step: openvino, readers: [2.22]}
# OpenVINO's default precision depends on the processor.
openvino: {precision: f32}
# sweep.py gives each input's shape and dtype. M, nn, L and B are tf.math, tf.nn, tf.linalg and
# tf.bitwise.
rows:
  # Floats, element by element
  abs:
    params: {op: tf.abs(a), ref: absolute(a)}
    calls: &a {inputs: {a: {generate: uniform, low: -3, high: 3}}}
  negative: {params: {op: "-a", ref: "-a"}, calls: *a}
  sign: {params: {op: tf.sign(a), ref: sign(a)}, calls: *a}
  square: {params: {op: tf.square(a), ref: a * a}, calls: *a}
  exp: {params: {op: tf.exp(a), ref: exp(a)}, calls: *a}
  expm1: {params: {op: M.expm1(a), ref: expm1(a)}, calls: *a}
  sin: {params: {op: tf.sin(a), ref: sin(a)}, calls: *a}
  cos: {params: {op: tf.cos(a), ref: cos(a)}, calls: *a}
  atan: {params: {op: tf.atan(a), ref: arctan(a)}, calls: *a}
  sinh: {params: {op: tf.sinh(a), ref: sinh(a)}, calls: *a}
  cosh: {params: {op: tf.cosh(a), ref: cosh(a)}, calls: *a}
  tanh: {params: {op: tf.tanh(a), ref: tanh(a)}, calls: *a}
  asinh: {params: {op: tf.asinh(a), ref: arcsinh(a)}, calls: *a}
  erf: {params: {op: M.erf(a), ref: "each('erf', a)"}, calls: *a}
  erfc: {params: {op: M.erfc(a), ref: "each('erfc', a)"}, calls: *a}
  floor: {params: {op: tf.floor(a), ref: floor(a)}, calls: *a}
  ceil: {params: {op: M.ceil(a), ref: ceil(a)}, calls: *a}
  round: {params: {op: tf.round(a), ref: rint(a)}, calls: *a}
  clip: {params: {op: "tf.clip_by_value(a, -1, 0.5)", ref: "clip(a, -1, 0.5)"}, calls: *a}
  sqrt:
    params: {op: tf.sqrt(p), ref: sqrt(p)}
    calls: &p {inputs: {p: {generate: uniform, low: 0.1, high: 0.9}}}
  rsqrt: {params: {op: M.rsqrt(p), ref: p ** -0.5}, calls: *p}
  reciprocal: {params: {op: M.reciprocal(p), ref: "1 / p"}, calls: *p}
  log: {params: {op: M.log(p), ref: log(p)}, calls: *p}
  log1p: {params: {op: M.log1p(p), ref: log1p(p)}, calls: *p}
  tan: {params: {op: tf.tan(p), ref: tan(p)}, calls: *p}
  asin: {params: {op: tf.asin(p), ref: arcsin(p)}, calls: *p}
  acos: {params: {op: tf.acos(p), ref: arccos(p)}, calls: *p}
  atanh: {params: {op: tf.atanh(p), ref: arctanh(p)}, calls: *p}
  lgamma: {params: {op: M.lgamma(p), ref: "each('lgamma', p)"}, calls: *p}
  add:
    params: {op: a + b, ref: a + b}
    calls: &ab {inputs: {a: {generate: uniform, low: -3, high: 3}, b: {generate: uniform, low: -3, high: 3}}}
  subtract: {params: {op: a - b, ref: a - b}, calls: *ab}
  multiply: {params: {op: a * b, ref: a * b}, calls: *ab}
  maximum: {params: {op: "tf.maximum(a, b)", ref: "maximum(a, b)"}, calls: *ab}
  minimum: {params: {op: "tf.minimum(a, b)", ref: "minimum(a, b)"}, calls: *ab}
  squared_difference: {params: {op: "M.squared_difference(a, b)", ref: (a - b) ** 2}, calls: *ab}
  atan2: {params: {op: "tf.atan2(a, b)", ref: "arctan2(a, b)"}, calls: *ab}
  add_n: {params: {op: "tf.add_n([a, b, a])", ref: "2 * a + b"}, calls: *ab}
  less: {params: {op: a < b, ref: a < b}, calls: *ab}
  logical_xor: {params: {op: "M.logical_xor(a > 0, b > 0)", ref: (a > 0) ^ (b > 0)}, calls: *ab}
  select: {params: {op: "tf.where(a > b, a, -b)", ref: "where(a > b, a, -b)"}, calls: *ab}
  divide:
    params: {op: a / p, ref: a / p}
    calls: &ap {inputs: {a: {generate: uniform, low: -3, high: 3}, p: {generate: uniform, low: 0.1, high: 0.9}}}
  pow: {params: {op: p ** a, ref: p ** a}, calls: *ap}
  floormod: {params: {op: a % p, ref: a % p}, calls: *ap}
  xlogy: {params: {op: "M.xlogy(a, p)", ref: a * log(p)}, calls: *ap}
  divide_no_nan: {params: {op: "M.divide_no_nan(p, tf.floor(a))", ref: "p / where(floor(a) == 0, inf, floor(a))"}, calls: *ap}
  # Activations and losses
  relu: {params: {op: nn.relu(a), ref: "maximum(a, 0)"}, calls: *a}
  relu6: {params: {op: nn.relu6(a * 3), ref: "clip(a * 3, 0, 6)"}, calls: *a}
  leaky_relu: {params: {op: "nn.leaky_relu(a, 0.1)", ref: "maximum(a, a / 10)"}, calls: *a}
  elu: {params: {op: nn.elu(a), ref: "where(a > 0, a, expm1(a))"}, calls: *a}
  selu: {params: {op: nn.selu(a), ref: "1.050700987 * where(a > 0, a, 1.673263242 * expm1(a))"}, calls: *a}
  gelu: {params: {op: nn.gelu(a), ref: "a * (1 + each('erf', a / sqrt(2))) / 2"}, calls: *a, tf: 2.4..}
  sigmoid: {params: {op: tf.sigmoid(a), ref: sigmoid(a)}, calls: *a}
  swish: {params: {op: nn.swish(a), ref: a * sigmoid(a)}, calls: *a}
  softplus: {params: {op: nn.softplus(a), ref: log1p(exp(a))}, calls: *a}
  softsign: {params: {op: nn.softsign(a), ref: a / (1 + absolute(a))}, calls: *a}
  softmax: {params: {op: nn.softmax(a), ref: softmax(a)}, calls: *a}
  log_softmax: {params: {op: nn.log_softmax(a), ref: log(softmax(a))}, calls: *a}
  l2_normalize: {params: {op: "M.l2_normalize(a, 1)", ref: "a / sqrt((a * a).sum(1, keepdims=True))"}, calls: *a}
  l2_loss: {params: {op: nn.l2_loss(a), ref: (a * a).sum() / 2}, calls: *a}
  sparse_cross_entropy: {params: {op: "nn.sparse_softmax_cross_entropy_with_logits([6, 0, 2], a)", ref: "-log(softmax(a))[[0, 1, 2], [6, 0, 2]]"}, calls: *a, tf: 2.0..}
  sigmoid_cross_entropy: {params: {op: "nn.sigmoid_cross_entropy_with_logits(p, a)", ref: log1p(exp(a)) - a * p}, calls: *ap, tf: 2.0..}
  # Reductions, scans and orderings
  reduce_sum: {params: {op: "tf.reduce_sum(a, 1)", ref: a.sum(1)}, calls: *a}
  reduce_mean: {params: {op: "tf.reduce_mean(a, 0)", ref: a.mean(0)}, calls: *a}
  reduce_prod: {params: {op: "tf.reduce_prod(a, 1)", ref: a.prod(1)}, calls: *a}
  reduce_max: {params: {op: "tf.reduce_max(a, 1)", ref: a.max(1)}, calls: *a}
  reduce_min: {params: {op: tf.reduce_min(a), ref: a.min()}, calls: *a}
  reduce_std: {params: {op: "M.reduce_std(a, 1)", ref: a.std(1)}, calls: *a}
  reduce_logsumexp: {params: {op: "tf.reduce_logsumexp(a, 1)", ref: log(exp(a).sum(1))}, calls: *a}
  reduce_any: {params: {op: "tf.reduce_any(a > 1, 0)", ref: (a > 1).any(0)}, calls: *a}
  argmax: {params: {op: "tf.argmax(a, 1)", ref: a.argmax(1)}, calls: *a}
  argmin: {params: {op: "tf.argmin(a, 0)", ref: a.argmin(0)}, calls: *a}
  cumsum: {params: {op: "tf.cumsum(a, 1)", ref: a.cumsum(1)}, calls: *a}
  cumprod: {params: {op: "M.cumprod(a, 1, reverse=True)", ref: "a[:, ::-1].cumprod(1)[:, ::-1]"}, calls: *a}
  sort: {params: {op: tf.sort(a), ref: sort(a)}, calls: *a}
  argsort: {params: {op: tf.argsort(a), ref: a.argsort()}, calls: *a}
  top_k: {params: {op: "M.top_k(a, 3).values", ref: "-sort(-a)[:, :3]"}, calls: *a}
  segment_sum: {params: {op: "M.unsorted_segment_sum(a, [1, 0, 1], 2)", ref: "segments(np.sum, a, [1, 0, 1])"}, calls: *a}
  segment_max: {params: {op: "M.unsorted_segment_max(a, [1, 0, 1], 2)", ref: "segments(np.max, a, [1, 0, 1])"}, calls: *a}
  searchsorted: {params: {op: "tf.searchsorted([[-2.0, 0, 1]] * 3, a)", ref: "searchsorted([-2, 0, 1], a)"}, calls: *a}
  # Shapes and indexing
  transpose: {params: {op: tf.transpose(a), ref: a.T}, calls: *a}
  reshape: {params: {op: "tf.reshape(a, [7, 1, 3])", ref: "a.reshape(7, 1, 3)"}, calls: *a}
  strided_slice: {params: {op: "a[::-1, 1::3]", ref: "a[::-1, 1::3]"}, calls: *a}
  reverse: {params: {op: "tf.reverse(a, [1])", ref: "a[:, ::-1]"}, calls: *a}
  roll: {params: {op: "tf.roll(a, 2, 1)", ref: "roll(a, 2, 1)"}, calls: *a}
  tile: {params: {op: "tf.tile(a, [2, 3])", ref: "tile(a, [2, 3])"}, calls: *a}
  repeat: {params: {op: "tf.repeat(a, 2, 0)", ref: "repeat(a, 2, 0)"}, calls: *a, tf: 2.1..}
  pad: {params: {op: "tf.pad(a, [[1, 0], [2, 3]])", ref: "pad(a, [[1, 0], [2, 3]], 'constant')"}, calls: *a}
  mirror_pad: {params: {op: "tf.pad(a, [[1, 0], [2, 3]], 'REFLECT')", ref: "pad(a, [[1, 0], [2, 3]], 'reflect')"}, calls: *a}
  split: {params: {op: "tf.split(a, [2, 5], 1)[1]", ref: "a[:, 2:]"}, calls: *a}
  broadcast_to: {params: {op: "tf.broadcast_to(a, [2, 3, 7])", ref: "broadcast_to(a, [2, 3, 7])"}, calls: *a}
  gather_nd: {params: {op: "tf.gather_nd(a, [[2, 6], [0, 1]])", ref: "a[[2, 0], [6, 1]]"}, calls: *a}
  scatter_nd: {params: {op: "tf.scatter_nd([[4], [0], [4]], a, [5, 7])", ref: "outer(eye(5)[4], a[0] + a[2]) + outer(eye(5)[0], a[1])"}, calls: *a}
  empty_sum: {params: {op: "tf.reduce_sum(a[:, :0], 1) + a[:, 0]", ref: "a[:, 0]"}, calls: *a}
  concat: {params: {op: "tf.concat([a, b], 1)", ref: "concatenate([a, b], 1)"}, calls: *ab}
  stack: {params: {op: "tf.stack([a, b], 2)", ref: "stack([a, b], 2)"}, calls: *ab}
  scatter_update: {params: {op: "tf.tensor_scatter_nd_update(a, [[1]], b[:1])", ref: "stack([a[0], b[0], a[2]])"}, calls: *ab}
  gather:
    params: {op: "tf.gather(a, j, batch_dims=1)", ref: "take_along_axis(a, j, 1)"}
    calls: &aj {inputs: {a: {generate: uniform, low: -3, high: 3}, j: {generate: uniform, low: 1, high: 7}}}
  one_hot:
    params: {op: "tf.one_hot(j, 7)", ref: "eye(7)[j]"}
    calls: &j {inputs: {j: {generate: uniform, low: 1, high: 7}}}
  sequence_mask: {params: {op: "tf.sequence_mask(j, 6)", ref: "arange(6) < j[..., None]"}, calls: *j}
  # Linear algebra and signals
  matmul: {params: {op: "tf.matmul(a, b, transpose_b=True)", ref: a @ b.T}, calls: *ab}
  batch_matmul: {params: {op: "a[:, :, None] @ b[:, None]", ref: "a[:, :, None] * b[:, None]"}, calls: *ab}
  einsum: {params: {op: "tf.einsum('xy,xz->yz', a, b)", ref: a.T @ b}, calls: *ab}
  trace:
    params: {op: L.trace(m), ref: np.trace(m)}
    calls: &m {inputs: {m: {generate: uniform}}}
  diag_part: {params: {op: L.diag_part(m), ref: diag(m)}, calls: *m}
  band_part: {params: {op: "L.band_part(m, -1, 0)", ref: tril(m)}, calls: *m}
  norm: {params: {op: tf.norm(m), ref: linalg.norm(m)}, calls: *m}
  inverse: {params: {op: L.inv(m + 6 * EYE), ref: linalg.inv(m + 6 * EYE)}, calls: *m}
  cholesky: {params: {op: L.cholesky(m + tf.transpose(m) + 11 * EYE), ref: linalg.cholesky(m + m.T + 11 * EYE)}, calls: *m}
  triangular_solve: {params: {op: "L.triangular_solve(m + 6 * EYE, m)", ref: "linalg.solve(tril(m + 6 * EYE), m)"}, calls: *m}
  rfft: {params: {op: "tf.abs(tf.signal.rfft(a, [8]))", ref: "absolute(np.fft.rfft(a, 8))"}, calls: *a}
  # Images
  conv2d:
    params: {op: "nn.conv2d(img, KERNEL, 1, 'VALID')", ref: "tensordot(windows(img, 3), KERNEL, 3)"}
    calls: &img {inputs: {img: {generate: uniform}}}
  conv2d_strided: {params: {op: "nn.conv2d(img, KERNEL, 2, 'SAME')", ref: "tensordot(windows(framed(img), 3, 2), KERNEL, 3)"}, calls: *img}
  depthwise_conv2d: {params: {op: "nn.depthwise_conv2d(img, KERNEL[..., :1], [1] * 4, 'VALID')", ref: "(windows(img, 3) * KERNEL[..., 0]).sum((3, 4))"}, calls: *img}
  max_pool: {params: {op: "nn.max_pool2d(img, 2, 2, 'VALID')", ref: "windows(img, 2, 2).max((3, 4))"}, calls: *img}
  avg_pool: {params: {op: "nn.avg_pool2d(img, 3, 1, 'VALID')", ref: "windows(img, 3).mean((3, 4))"}, calls: *img}
  bias_add: {params: {op: "nn.bias_add(img, [1.0, 2, 3])", ref: "img + [1, 2, 3]"}, calls: *img}
  batch_norm: {params: {op: "nn.batch_normalization(img, 0.5, 4.0, 1.0, 3.0, 0.0)", ref: (img - 0.5) * 1.5 + 1}, calls: *img}
  space_to_depth: {params: {op: "nn.space_to_depth(img[:, :4, :6], 2)", ref: "windows(img, 2, 2).reshape(1, 2, 3, 12)"}, calls: *img}
  resize_nearest: {params: {op: "tf.image.resize(img, [10, 14], 'nearest')", ref: "img.repeat(2, 1).repeat(2, 2)"}, calls: *img}
  # Integers and other widths
  int_abs:
    params: {op: tf.abs(i), ref: absolute(i)}
    calls: &i {inputs: {i: {generate: uniform, low: -50, high: 50}}}
  int_reduce_sum: {params: {op: "tf.reduce_sum(i, 1)", ref: i.sum(1)}, calls: *i}
  int_reduce_mean: {params: {op: "tf.reduce_mean(i, 1)", ref: trunc(i.mean(1))}, calls: *i}
  int_matmul: {params: {op: "tf.matmul(i, i, transpose_b=True)", ref: i @ i.T}, calls: *i}
  int_argmax_ties: {params: {op: "tf.argmax(i // 40, 1)", ref: (i // 40).argmax(1)}, calls: *i}
  int_to_float: {params: {op: "tf.cast(i, tf.float32)", ref: i}, calls: *i}
  int_floordiv:
    params: {op: i // j, ref: i // j}
    calls: &ij {inputs: {i: {generate: uniform, low: -50, high: 50}, j: {generate: uniform, low: 1, high: 7}}}
  int_floormod: {params: {op: i % j, ref: i % j}, calls: *ij}
  int_truncatediv: {params: {op: "tf.truncatediv(i, j)", ref: trunc(i / j)}, calls: *ij}
  int_pow: {params: {op: (i // 5) ** j, ref: (i // 5) ** j}, calls: *ij}
  bitwise_xor: {params: {op: "B.bitwise_xor(i, j)", ref: i ^ j}, calls: *ij}
  left_shift: {params: {op: "B.left_shift(i, j)", ref: i << j}, calls: *ij}
  right_shift: {params: {op: "B.right_shift(i, j)", ref: i >> j}, calls: *ij}
  float_to_int: {params: {op: "tf.cast(a, tf.int32)", ref: trunc(a)}, calls: *a}
  int64_multiply:
    params: {op: n * 1000003, ref: n * 1000003}
    calls: &n {inputs: {n: {generate: uniform, low: -1000000000000, high: 1000000000000}}}
  int64_cumsum: {params: {op: "tf.cumsum(n, 1)", ref: n.cumsum(1)}, calls: *n}
  int64_to_int32: {params: {op: "tf.cast(n, tf.int32)", ref: n}, calls: *n}
  uint8_add_wraps:
    params: {op: u + 200, ref: u + uint8(200)}
    calls: &u {inputs: {u: {generate: uniform, low: 0, high: 256}}}
  uint8_reduce_max: {params: {op: "tf.reduce_max(u, 1)", ref: u.max(1)}, calls: *u}
  uint8_to_float: {params: {op: "tf.cast(u, tf.float32) / 255", ref: u / 255}, calls: *u}
  int8_multiply_wraps:
    params: {op: s * s, ref: s * s}
    calls: &s {inputs: {s: {generate: uniform, low: -128, high: 128}}}
  float16_matmul:
    params: {op: "tf.matmul(h, h, transpose_b=True)", ref: h @ h.T}
    calls: &h {inputs: {h: {generate: uniform}}}
  float64_exp:
    params: {op: tf.exp(d), ref: exp(d)}
    calls: &d {inputs: {d: {generate: uniform}}}
expect:
  - step: jit_compile
    tf: ..2.8
    variant: {row: resize_nearest}
    outcome: error
    message: align_corners=False is not yet implemented
    reason: XLA lacks TensorFlow 2's way to place pixels.
  - step: jit_compile
    tf: ..2.4
    variant: {row: [int_matmul, int_pow]}
    outcome: error
    message: [not compilable, binary integer op 'power']
    reason: XLA lacks the op for this integer type.
  - step: jit_compile
    tf: ..2.5
    variant: {row: int64_cumsum}
    outcome: error
    message: [not compilable, Detected unsupported operations]
    reason: XLA lacks the op for this integer type.
  - step: jit_compile
    tf: ..2.2
    variant: {row: searchsorted}
    outcome: error
    message: not compilable
    reason: XLA lacks the op.
  - step: load
    tf: ..2.7
    variant: {row: int8_multiply_wraps}
    outcome: error
    message: [No registered 'Square' OpKernel, ReplaceMulWithSquare]
    reason: The graph optimiser turns s * s into Square, which has no int8 kernel.
  - step: iree
    tf: 2.15..2.22
    variant: {row: [inverse, cholesky, triangular_solve]}
    outcome: error
    message: failed to legalize operation
    reason: IREE has no lowering for these factorisations and solvers.
  - step: iree
    tf: 2.15
    variant: {row: tan}
    outcome: error
    message: "'stablehlo.custom_call'"
    reason: TensorFlow emits the op as a custom call, which IREE does not know.
  - step: iree
    tf: 2.19..2.22
    variant: {row: [erf, sort, argsort, top_k]}
    outcome: error
    message: "'stablehlo.custom_call'"
    reason: TensorFlow emits the op as a custom call, which IREE does not know.
  - step: iree
    tf: 2.12..2.15
    variant: {row: float64_exp}
    outcome: error
    message: "undefined symbol: exp"
    reason: The module calls the C library's exp, which IREE does not link.
  - step: iree
    runtime: {iree: 2023-02}
    variant:
      row:
        - cholesky
        - inverse
        - mirror_pad
        - resize_nearest
        - searchsorted
        - space_to_depth
        - triangular_solve
    outcome: error
    message: illegal op still exists
    reason: The importer has no lowering for the op.
  - step: iree
    runtime: {iree: 2023-02}
    variant: {row: [uint8_add_wraps, uint8_reduce_max, uint8_to_float]}
    outcome: error
    message: iree_input.cast.buffer_view_to_tensor
    reason: The compiler cannot take an unsigned tensor as an input.
  - step: iree
    runtime: {iree: 2023-02}
    variant: {row: tan}
    outcome: error
    message: "'math.tan'"
    reason: The CPU back end has no lowering for tan.
  - step: iree
    runtime: {iree: 2023-02}
    variant: {row: float16_matmul}
    outcome: error
    message: could not map abi type 'f16'
    reason: The runtime's Python binding does not know float16.
  - step: iree
    runtime: {iree: 2023-02}
    variant: {row: [asin, acos, atan, atan2]}
    outcome: mismatch
    kind: ordinary
    cause: iree_coarse_arctangent
    reason: This compiler approximates atan2 to 2e-4 only, and atan, asin and acos through it.
  - step: tflite
    only:
      - {row: [acos, asin, asinh, atan, atanh, cholesky, cosh, cumprod, diag_part, erf, erfc, float64_exp,
         int8_multiply_wraps, int_matmul, inverse, left_shift, searchsorted, sinh, tan, trace, triangular_solve,
         uint8_add_wraps, uint8_reduce_max]}
      - {row: [float16_matmul, softsign], tf: ..2.19}
      - {row: [bitwise_xor, right_shift], tf: ..2.12}
    outcome: error
    message: neither a custom op nor a flex op
    reason: TFLite has no built-in op for it, or none for this dtype.
  - step: tflite
    tf: 2.22..
    variant: {row: float16_matmul}
    outcome: error
    message: FLOAT16 != FLOAT32
    reason: It converts, but the kernel of FULLY_CONNECTED does not take float16.
  - step: onnxruntime
    variant: {row: [bitwise_xor, cholesky, erfc, expm1, gelu, inverse, l2_loss, lgamma, log1p, searchsorted,
      sigmoid_cross_entropy, triangular_solve, xlogy]}
    outcome: error
    message: No Op registered
    reason: tf2onnx has no rule for the op, and leaves it in the file.
  - step: onnxruntime
    runtime: {onnxruntime: ..1.20}
    variant: {row: [int8_multiply_wraps, uint8_add_wraps]}
    outcome: error
    message: ["Type Error: Type", "Could not find an implementation"]
    reason: ONNX or its runtime lacks the op for this dtype.
  - step: onnxruntime
    runtime: {onnxruntime: ..1.20}
    variant: {row: [segment_max, segment_sum]}
    outcome: error
    message: ort_value_index
    reason: The runtime fails as it prepares the loop that tf2onnx writes for segments.
  - step: onnxruntime
    variant: {row: [int_floordiv, int_floormod, int_pow]}
    outcome: mismatch
    kind: ordinary
    cause: onnx_floor_division
    reason: tf2onnx's division of integers rounds towards zero, where TensorFlow's rounds down.
  - step: onnxruntime
    variant: {row: scatter_nd}
    outcome: mismatch
    kind: ordinary
    cause: onnx_scatter_replaces
    reason: The last update at an index replaces the others, where TensorFlow adds them.
  - step: openvino
    variant: {row: [cholesky, cumprod, diag_part, lgamma, searchsorted, sparse_cross_entropy, trace,
      triangular_solve]}
    outcome: error
    message: ["No conversion rule found", "no translator found"]
    reason: OpenVINO has no rule for the op.
  - step: openvino
    runtime: {openvino: ..2024.6}
    variant: {row: [erfc, expm1, gelu]}
    outcome: error
    message: ["No conversion rule found", "no translator found"]
    reason: OpenVINO has no rule for the op.
  - step: openvino
    runtime: {openvino: ..2025.4}
    variant: {row: segment_max}
    outcome: error
    message: ["No conversion rule found", "no translator found"]
    reason: OpenVINO has no rule for the op.
  - step: openvino
    variant: {row: scatter_nd}
    outcome: mismatch
    kind: ordinary
    cause: openvino_scatter_replaces
    reason: The last update at an index replaces the others, where TensorFlow adds them.
  - step: openvino
    variant: {row: [float64_exp, int64_cumsum, int64_multiply]}
    outcome: mismatch
    kind: extreme
    cause: openvino_narrows_64_bits
    reason: The CPU computes 64-bit types in 32 bits, and gives the results their old types.
  - step: openvino
    runtime: {openvino: ..2024.6}
    variant: {row: int64_to_int32}
    outcome: mismatch
    kind: extreme
    cause: openvino_narrows_64_bits
    reason: The CPU computes 64-bit types in 32 bits, and gives the results their old types.
  - step: openvino
    variant: {row: [int8_multiply_wraps, uint8_add_wraps]}
    outcome: mismatch
    kind: extreme
    cause: openvino_saturates
    reason: Arithmetic in 8 bits saturates, where TensorFlow's wraps round.

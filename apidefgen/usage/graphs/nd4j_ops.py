"""Names the op of an nd4j node, and guesses the TensorFlow op that does the same."""

import re
from functools import cache

from apidefgen.usage.graphs.model import FlatOp

_LOGIC, _CUSTOM, _CUSTOM_2018 = 119, 21, 11
_LOGIC_OPS = {
    0: "while", 10: "scope", 20: "conditional", 30: "switch", 40: "return", 50: "expose",
    60: "merge", 70: "loop_cond", 80: "next_iteration", 90: "exit", 100: "enter",
}  # fmt: skip

#: TensorFlow's ops that nd4j has under the same name, apart from case and underscores.
_SAME_NAMES = """
    Abs Acos Acosh Add AddN AdjustContrast AdjustHue AdjustSaturation All Any ArgMax ArgMin Asin
    Asinh Assert Assign Atan Atan2 Atanh BatchToSpace BatchToSpaceND Betainc BiasAdd Bincount
    Bitcast BitwiseAnd BitwiseOr BitwiseXor BroadcastTo Cast Ceil CheckNumerics Cholesky
    ClipByValue CompareAndBitpack Conv2D Cos Cosh CropAndResize Cross Cumprod Cumsum DepthToSpace
    Diag DiagPart Digamma Dilation2D DynamicPartition DynamicStitch Einsum Elu Enter Erf Erfc Exit
    Exp ExpandDims Expm1 ExtractImagePatches FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars Fill
    Floor FloorDiv FloorMod FusedBatchNorm Gather GatherNd Greater GreaterEqual HSVToRGB
    HistogramFixedWidth Identity IdentityN Igamma Igammac InTopK InvertPermutation IsFinite IsInf
    IsNan L2Loss LRN LeakyRelu Less LessEqual Lgamma LinSpace ListDiff Log Log1p
    LogMatrixDeterminant LogSoftmax LoopCond Lu MatMul MatrixBandPart MatrixDeterminant MatrixDiag
    MatrixDiagPart MatrixInverse MatrixSetDiag MaxPoolWithArgmax Maximum Mean Merge Minimum
    MirrorPad Mod Neg NextIteration NoOp NonMaxSuppression NonMaxSuppressionV3 NthElement OneHot
    OnesLike Pad Polygamma Pow Prod Qr RGBToHSV RandomCrop RandomGamma RandomShuffle RandomUniform
    Range Rank RealDiv Reciprocal Relu Relu6 Reshape ResizeArea ResizeBicubic ResizeBilinear
    ResizeNearestNeighbor ReverseSequence Rint Roll Round Rsqrt ScatterAdd ScatterDiv ScatterMax
    ScatterMin ScatterMul ScatterNd ScatterNdAdd ScatterNdSub ScatterNdUpdate ScatterSub
    ScatterUpdate SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum Select Selu Shape ShapeN
    Sigmoid Sign Sin Sinh Size Slice Softmax Softplus Softsign SpaceToBatch SpaceToBatchND
    SpaceToDepth SparseSoftmaxCrossEntropyWithLogits Split SplitV Sqrt Square Squeeze StopGradient
    StridedSlice Sum Svd Switch Tan Tanh TensorArrayConcatV3 TensorArrayGatherV3 TensorArrayReadV3
    TensorArrayScatterV3 TensorArraySizeV3 TensorArraySplitV3 TensorArrayV3 TensorArrayWriteV3 Tile
    Transpose TruncateDiv Unique UniqueWithCounts UnsortedSegmentMax UnsortedSegmentMin
    UnsortedSegmentProd UnsortedSegmentSum Where While ZerosLike Zeta
"""

#: nd4j's ops that TensorFlow calls something else, as `nd4j:TensorFlow`. TensorFlow has a `Stack`
#: and a `Reverse` too, which are other ops.
_ALIASES = """
    avgpool2d:AvgPool avgpool3dnew:AvgPool3D batched_gemm:BatchMatMul batchnorm:FusedBatchNorm
    boolean_and:LogicalAnd boolean_not:LogicalNot boolean_or:LogicalOr concat:ConcatV2
    conditional:If conv3dnew:Conv3D create_list:TensorArrayV3 deconv2d:Conv2DBackpropInput
    deconv2d_tf:Conv2DBackpropInput depthwise_conv2d:DepthwiseConv2dNative divide:Div
    draw_bounding_boxes:DrawBoundingBoxesV2 equals:Equal gather_list:TensorArrayGatherV3
    maxpool2d:MaxPool maxpool3dnew:MaxPool3D mergeadd:AddN mergesum:AddN mmul:MatMul multiply:Mul
    not_equals:NotEqual ones_as:OnesLike permute:Transpose read_list:TensorArrayReadV3
    reduce_max:Max reduce_mean:Mean reduce_min:Min reduce_prod:Prod reduce_sum:Sum
    reverse:ReverseV2 scatter_list:TensorArrayScatterV3 shape_of:Shape shapes_of:ShapeN
    size_list:TensorArraySizeV3 solve:MatrixSolve split_list:TensorArraySplitV3
    squaredsubtract:SquaredDifference stack:Pack stack_list:TensorArrayConcatV3 subtract:Sub
    top_k:TopKV2 triangular_solve:MatrixTriangularSolve unstack:Unpack
    write_list:TensorArrayWriteV3 zeros_as:ZerosLike
    And:LogicalAnd Ceiling:Ceil Cosine:Cos EqualTo:Equal GreaterThan:Greater
    GreaterThanOrEqual:GreaterEqual IndexMax:ArgMax IndexMin:ArgMin LessThan:Less
    LessThanOrEqual:LessEqual Not:LogicalNot NotEqualTo:NotEqual Or:LogicalOr
"""

#: In 2018, a simple op was a number within its type. For each type, these count from 0.
#: A `-` is a number with no counterpart in TensorFlow.
_NUMBERED_OPS_2018 = {
    0: """Abs Ceiling Cosine Exp Floor Log Neg Pow Round - Sigmoid Sign Sin SoftPlus Sqrt Tanh ACos
          ASin ATan - SoftSign ELU - - - - - Identity - - - LeakyRELU - RELU - - - - SoftMax -
          LogSoftMax""",
    1: "Mean Sum - Max Min - - - Prod - - - - - - - - - - - Any All",
    2: "IndexMax IndexMin",
    3: """Add Subtract Multiply Divide - - Max LessThan GreaterThan EqualTo LessThanOrEqual
          NotEqualTo Min - Mod - GreaterThanOrEqual""",
    4: """Add Subtract Multiply Divide - - - EqualTo GreaterThan GreaterThanOrEqual LessThan
          LessThanOrEqual NotEqualTo Min Max""",
    5: """Add - Divide EqualTo GreaterThan LessThan Multiply Pow - Subtract - GreaterThanOrEqual
          LessThanOrEqual Max Min NotEqualTo - - - TruncateDiv FloorDiv FloorMod""",
}
_REDUCTION_2018 = 1
#: `max` is TensorFlow's `Max` where it reduces a tensor, and `Maximum` where it compares two.
_REDUCTIONS = range(5, 9)
_EXTREMES = {"max": ("Max", "Maximum"), "min": ("Min", "Minimum")}

_MASK = 2**64 - 1


def current_op(name: str, op_type: int, number: int) -> FlatOp:
    """Return a node's op in the current layout: by its name if it has one, or else its number."""
    name = name or _name_of_number(op_type, number, _CUSTOM)
    return FlatOp(name, _tensorflow_op(name, is_reduction=op_type in _REDUCTIONS))


def op_of_2018(op_type: int, number: int) -> FlatOp:
    """Return a node's op in the layout of 2018, which stores only numbers."""
    name = dict(enumerate(_NUMBERED_OPS_2018.get(op_type, "").split())).get(number, "-")
    if name == "-":
        name = _name_of_number(op_type, number, _CUSTOM_2018)
    return FlatOp(name, _tensorflow_op(name, is_reduction=op_type == _REDUCTION_2018))


def _name_of_number(op_type: int, number: int, custom_type: int) -> str:
    if op_type == custom_type:
        return _names_by_hash().get(number, f"custom op {number}")
    if op_type == _LOGIC and number in _LOGIC_OPS:
        return _LOGIC_OPS[number]
    return f"op {number} of type {op_type}"


def _tensorflow_op(name: str, *, is_reduction: bool) -> str | None:
    plain = _plain(name)
    if plain in _EXTREMES:
        reducing, comparing = _EXTREMES[plain]
        return reducing if is_reduction else comparing
    return _tensorflow_ops().get(plain)


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _aliases() -> dict[str, str]:
    return dict(pair.split(":") for pair in _ALIASES.split())


@cache
def _tensorflow_ops() -> dict[str, str]:
    named = {op: op for op in _SAME_NAMES.split()} | _aliases()
    return {_plain(name): op for name, op in named.items()}


@cache
def _names_by_hash() -> dict[int, str]:
    """Return the hash of every likely spelling of every known name, with that spelling."""
    names = list(_aliases())
    for op in _SAME_NAMES.split():
        names += [op, op.lower(), re.sub(r"(?<=[a-z])(?=[A-Z])", "_", op).lower()]
    return {name_hash(name): name for name in names}


def name_hash(name: str) -> int:
    """Return the signed 64-bit hash by which a node refers to a custom op."""
    table, value = _hash_table(), 0xBB40E64DA205B064
    for byte in name.encode():
        for entry in (table[byte], table[0]):  # Java's characters have two bytes.
            value = (value * 7664345821815920749 & _MASK) ^ entry
    return value - 2**64 if value >> 63 else value


@cache
def _hash_table() -> list[int]:
    table, value = [], 0x544B2FBACAAF1684
    for _ in range(256):
        for _ in range(31):
            value ^= value >> 7
            value ^= value << 11 & _MASK
            value ^= value >> 10
        table.append(value)
    return table

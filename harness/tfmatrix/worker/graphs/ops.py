"""The kinds of op that matter when a graph is read: what each does to the values it is given."""

import re

RANDOM = frozenset(
    """
    RandomUniform RandomUniformInt RandomStandardNormal TruncatedNormal ParameterizedTruncatedNormal
    RandomGamma RandomPoisson RandomPoissonV2 RandomShuffle RandomCrop Multinomial
    SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 UniformCandidateSampler
    LogUniformCandidateSampler LearnedUnigramCandidateSampler FixedUnigramCandidateSampler
    ThreadUnsafeUnigramCandidateSampler FractionalAvgPool FractionalMaxPool Timestamp
    """.split()
)
#: These give a tensor's shape, or a tensor of that shape, whatever its values are.
SHAPE_ONLY = frozenset(("Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike"))
#: For each of these ops, the first input whose values decide the shape of the result.
SIZED_BY_VALUES = {
    **dict.fromkeys(("Where", "Unique", "UniqueV2", "UniqueWithCounts", "Range", "Fill"), 0),
    **dict.fromkeys(("NonMaxSuppressionV3", "NonMaxSuppressionV4", "NonMaxSuppressionV5"), 0),
    **dict.fromkeys(("Reshape", "Tile", "Pad", "PadV2", "StridedSlice", "TopKV2"), 1),
    **dict.fromkeys(("DynamicPartition", "ResizeBilinear", "ResizeNearestNeighbor"), 1),
    "Slice": 2,
}
#: These move floats without rounding them, so their type costs no precision.
MOVES = frozenset(
    """
    Identity StopGradient Snapshot Reshape ExpandDims Squeeze Transpose Pack Unpack ConcatV2 Slice
    StridedSlice Split SplitV Tile Enter Exit NextIteration
    """.split()
)
#: These turn floats into decisions, after which the floats' precision no longer matters.
DECISIONS = frozenset(
    "Equal NotEqual Less LessEqual Greater GreaterEqual IsNan IsInf IsFinite Bucketize".split()
)
#: These give one value for each index that they are given, in order. The number is that input.
RELABELS = {
    **dict.fromkeys(("Identity", "Cast", "Reshape", "Squeeze", "ExpandDims", "AsString"), 0),
    **dict.fromkeys(("Add", "AddV2", "Sub", "StopGradient", "EnsureShape"), 0),
    **dict.fromkeys(("Gather", "GatherV2", "ResourceGather", "LookupTableFindV2"), 1),
}
#: The significant bits of each float type, by its number in TensorFlow's DataType.
BITS = {14: 8, 19: 11, 1: 24, 8: 24, 2: 53, 18: 53}
BOOL = 10
#: With these too, the values of the inputs decide the shape of the result.
PARSES = re.compile(
    r"Decode|Parse|StringSplit|Unicode|Sparse|Ragged|.*Bincount|.*Tokenize|.*NonMaxSuppression"
)
CHOICES = ("If", "StatelessIf", "Case", "StatelessCase")
LOOPS = ("While", "StatelessWhile")
#: These make something that keeps its value from one call to the next.
HANDLES = re.compile(r"VarHandleOp|Variable(V2)?$|Mutable.*Table|HashTable|.*Queue(V2)?$|Iterator")
READS = re.compile(r"ReadVariableOp|ResourceGather|LookupTable(Find|Size|Export)")
TABLES = re.compile(r".*(Lookup|Hash)Table")
#: These change their first input. An optimizer's op changes all the variables that it is given.
WRITES = re.compile(
    r"Assign|(Resource)?((Sparse)?Apply[A-Z]|StridedSliceAssign|CountUpTo)|ResourceScatter"
    r"|Scatter(Nd)?(Add|Sub|Mul|Div|Min|Max|Update)$|LookupTable(Insert|Remove|Import)"
    r"|Queue(En|De)queue|Rng|Stateful(?!Partitioned)|IteratorGetNext"
)
#: With one input that varies, these only shift and scale it.
AFFINE = frozenset(
    "Add AddV2 Sub BiasAdd Mul RealDiv DivNoNan Neg Cast FusedBatchNorm FusedBatchNormV3".split()
)
FLOATS, INT32, RESOURCE = (1, 2, 14, 19), 3, 20
#: These round what they are given to a few bits. So does a TFLite operator with the mark.
QUANTIZES = re.compile(r"FakeQuant|(Uniform)?Quantize")
QUANTIZED_MARK = "_tfmatrix_quantized"
#: These turn values into indices that count from zero.
GIVES_IDS = re.compile(r"LookupTableFind|StringToHashBucket|Bucketize|SparseCross")

; The CPU's SIMD code. ../simd.py and ../intrinsics.py describe it, and common.ll the arguments.
; These are portable vectors, which LLVM turns into SSE, AVX or NEON. Nothing here branches.

; Moving words into vectors, and out again.

define internal <4 x i32> @joined(i32* %in0, i32* %in1, i32* %in2, i32* %in3) alwaysinline {
  %x = load i32, i32* %in0
  %y = load i32, i32* %in1
  %z = load i32, i32* %in2
  %w = load i32, i32* %in3
  %one = insertelement <4 x i32> undef, i32 %x, i32 0
  %two = insertelement <4 x i32> %one, i32 %y, i32 1
  %three = insertelement <4 x i32> %two, i32 %z, i32 2
  %all = insertelement <4 x i32> %three, i32 %w, i32 3
  ret <4 x i32> %all
}

define internal <4 x i32> @repeated(i32* %in) alwaysinline {
  %all = call <4 x i32> @joined(i32* %in, i32* %in, i32* %in, i32* %in)
  ret <4 x i32> %all
}

define internal void @store_four(<4 x i32> %all, i32* %out0, i32* %out1, i32* %out2, i32* %out3) alwaysinline {
  %x = extractelement <4 x i32> %all, i32 0
  %y = extractelement <4 x i32> %all, i32 1
  %z = extractelement <4 x i32> %all, i32 2
  %w = extractelement <4 x i32> %all, i32 3
  store i32 %x, i32* %out0
  store i32 %y, i32* %out1
  store i32 %z, i32* %out2
  store i32 %w, i32* %out3
  ret void
}

; LLVM knows this pattern as one shuffle.
define internal <4 x i32> @permuted(<4 x i32> %values, <4 x i32> %order) alwaysinline {
  %i = extractelement <4 x i32> %order, i32 0
  %j = extractelement <4 x i32> %order, i32 1
  %k = extractelement <4 x i32> %order, i32 2
  %l = extractelement <4 x i32> %order, i32 3
  %x = extractelement <4 x i32> %values, i32 %i
  %y = extractelement <4 x i32> %values, i32 %j
  %z = extractelement <4 x i32> %values, i32 %k
  %w = extractelement <4 x i32> %values, i32 %l
  %one = insertelement <4 x i32> undef, i32 %x, i32 0
  %two = insertelement <4 x i32> %one, i32 %y, i32 1
  %three = insertelement <4 x i32> %two, i32 %z, i32 2
  %all = insertelement <4 x i32> %three, i32 %w, i32 3
  ret <4 x i32> %all
}

; Permuting by a number that differs from ray to ray. The fence keeps LLVM from taking a vector apart.

declare <4 x float> @llvm.arithmetic.fence.v4f32(<4 x float>)
define internal <4 x i32> @whole(<4 x i32> %words) alwaysinline {
  %reals = bitcast <4 x i32> %words to <4 x float>
  %fenced = call <4 x float> @llvm.arithmetic.fence.v4f32(<4 x float> %reals)
  %all = bitcast <4 x float> %fenced to <4 x i32>
  ret <4 x i32> %all
}

@axis_orders = internal constant [3 x <4 x i32>] [<4 x i32> <i32 1, i32 2, i32 0, i32 3>, <4 x i32> <i32 2, i32 0, i32 1, i32 3>, <4 x i32> <i32 0, i32 1, i32 2, i32 3>]
define void @wavelight_with_axis_last(i32* %x, i32* %y, i32* %z, i32* %w, i32* %in, i32* %out0, i32* %out1, i32* %out2, i32* %out3) alwaysinline {
  %values = call <4 x i32> @joined(i32* %x, i32* %y, i32* %z, i32* %w)
  %axis = load i32, i32* %in
  %row = getelementptr inbounds [3 x <4 x i32>], [3 x <4 x i32>]* @axis_orders, i32 0, i32 %axis
  %loaded = load <4 x i32>, <4 x i32>* %row
  %order = call <4 x i32> @whole(<4 x i32> %loaded)
  %moved = call <4 x i32> @permuted(<4 x i32> %values, <4 x i32> %order)
  %all = call <4 x i32> @whole(<4 x i32> %moved)
  call void @store_four(<4 x i32> %all, i32* %out0, i32* %out1, i32* %out2, i32* %out3)
  ret void
}

; The planes of four quantised boxes, along one axis.

declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>)
define void @wavelight_scaled_bytes(i32* %in, i32* %scale, i32* %offset, i32* %out0, i32* %out1, i32* %out2, i32* %out3) alwaysinline {
  %word = load i32, i32* %in
  %bytes = bitcast i32 %word to <4 x i8>
  %reals = uitofp <4 x i8> %bytes to <4 x float>
  %scale_words = call <4 x i32> @repeated(i32* %scale)
  %offset_words = call <4 x i32> @repeated(i32* %offset)
  %scales = bitcast <4 x i32> %scale_words to <4 x float>
  %offsets = bitcast <4 x i32> %offset_words to <4 x float>
  %all = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %reals, <4 x float> %scales, <4 x float> %offsets)
  %words = bitcast <4 x float> %all to <4 x i32>
  call void @store_four(<4 x i32> %words, i32* %out0, i32* %out1, i32* %out2, i32* %out3)
  ret void
}

; Sorting onto the stack.

; A stage of a sorting network: each lane keeps the greater or the lesser of its own key and its partner's.
define internal <4 x i32> @exchanged(<4 x i32> %own, <4 x i32> %partners, <4 x i1> %keeps_greater) alwaysinline {
  %is_greater = icmp sgt <4 x i32> %own, %partners
  %greater = select <4 x i1> %is_greater, <4 x i32> %own, <4 x i32> %partners
  %lesser = select <4 x i1> %is_greater, <4 x i32> %partners, <4 x i32> %own
  %kept = select <4 x i1> %keeps_greater, <4 x i32> %greater, <4 x i32> %lesser
  ret <4 x i32> %kept
}

declare i4 @llvm.ctpop.i4(i4)
define void @wavelight_stack_write_sorted(i32** %stack, i32* %index, i32* %value0, i32* %value1, i32* %value2, i32* %value3, i32* %key0, i32* %key1, i32* %key2, i32* %key3, i32* %out) alwaysinline {
  %values = call <4 x i32> @joined(i32* %value0, i32* %value1, i32* %value2, i32* %value3)
  %keys = call <4 x i32> @joined(i32* %key0, i32* %key1, i32* %key2, i32* %key3)
  ; Each key gets its lane in its lowest two bits. The carry makes an absent key negative, so it comes last.
  %rounded = or <4 x i32> %keys, <i32 3, i32 3, i32 3, i32 3>
  %a = add <4 x i32> %rounded, <i32 1, i32 2, i32 3, i32 4>
  %a_partners = shufflevector <4 x i32> %a, <4 x i32> undef, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %b = call <4 x i32> @exchanged(<4 x i32> %a, <4 x i32> %a_partners, <4 x i1> <i1 1, i1 0, i1 1, i1 0>)
  %b_partners = shufflevector <4 x i32> %b, <4 x i32> undef, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  %c = call <4 x i32> @exchanged(<4 x i32> %b, <4 x i32> %b_partners, <4 x i1> <i1 1, i1 1, i1 0, i1 0>)
  %c_partners = shufflevector <4 x i32> %c, <4 x i32> undef, <4 x i32> <i32 0, i32 2, i32 1, i32 3>
  %sorted = call <4 x i32> @exchanged(<4 x i32> %c, <4 x i32> %c_partners, <4 x i1> <i1 1, i1 1, i1 0, i1 0>)
  %order = and <4 x i32> %sorted, <i32 3, i32 3, i32 3, i32 3>
  %ordered = call <4 x i32> @permuted(<4 x i32> %values, <4 x i32> %order)
  %entries = load i32*, i32** %stack
  %i = load i32, i32* %index
  %entry = getelementptr inbounds i32, i32* %entries, i32 %i
  %target = bitcast i32* %entry to <4 x i32>*
  store <4 x i32> %ordered, <4 x i32>* %target, align 4
  %are_present = icmp sge <4 x i32> %a, zeroinitializer
  %present = bitcast <4 x i1> %are_present to i4
  %few = call i4 @llvm.ctpop.i4(i4 %present)
  %count = zext i4 %few to i32
  store i32 %count, i32* %out
  ret void
}

; A ballot over an array.

define void @wavelight_lanes_below(<32 x i32>** %address, i32* %in, i32* %out) alwaysinline {
  %source = load <32 x i32>*, <32 x i32>** %address
  %words = load <32 x i32>, <32 x i32>* %source, align 4
  %limit = load i32, i32* %in
  %first = insertelement <32 x i32> undef, i32 %limit, i32 0
  %limits = shufflevector <32 x i32> %first, <32 x i32> undef, <32 x i32> zeroinitializer
  %votes = icmp slt <32 x i32> %words, %limits
  %mask = bitcast <32 x i1> %votes to i32
  store i32 %mask, i32* %out
  ret void
}

; A matrix of bits times a vector of bits.

define internal <4 x i32> @chosen(i32* %in, <4 x i32> %masks, i32* %column0, i32* %column1, i32* %column2, i32* %column3) alwaysinline {
  %words = call <4 x i32> @repeated(i32* %in)
  %columns = call <4 x i32> @joined(i32* %column0, i32* %column1, i32* %column2, i32* %column3)
  %bits = and <4 x i32> %words, %masks
  %are_set = icmp ne <4 x i32> %bits, zeroinitializer
  %kept = select <4 x i1> %are_set, <4 x i32> %columns, <4 x i32> zeroinitializer
  ret <4 x i32> %kept
}

declare i32 @llvm.vector.reduce.xor.v4i32(<4 x i32>)
define void @wavelight_xor_columns(
  i32* %in, i32* %c0, i32* %c1, i32* %c2, i32* %c3, i32* %c4, i32* %c5, i32* %c6, i32* %c7,
  i32* %c8, i32* %c9, i32* %c10, i32* %c11, i32* %c12, i32* %c13, i32* %c14, i32* %c15, i32* %out
) alwaysinline {
  %a = call <4 x i32> @chosen(i32* %in, <4 x i32> <i32 1, i32 2, i32 4, i32 8>, i32* %c0, i32* %c1, i32* %c2, i32* %c3)
  %b = call <4 x i32> @chosen(i32* %in, <4 x i32> <i32 16, i32 32, i32 64, i32 128>, i32* %c4, i32* %c5, i32* %c6, i32* %c7)
  %c = call <4 x i32> @chosen(i32* %in, <4 x i32> <i32 256, i32 512, i32 1024, i32 2048>, i32* %c8, i32* %c9, i32* %c10, i32* %c11)
  %d = call <4 x i32> @chosen(i32* %in, <4 x i32> <i32 4096, i32 8192, i32 16384, i32 32768>, i32* %c12, i32* %c13, i32* %c14, i32* %c15)
  %ab = xor <4 x i32> %a, %b
  %cd = xor <4 x i32> %c, %d
  %all = xor <4 x i32> %ab, %cd
  %sum = call i32 @llvm.vector.reduce.xor.v4i32(<4 x i32> %all)
  store i32 %sum, i32* %out
  ret void
}

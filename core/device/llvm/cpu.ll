; The intrinsics of the CPU, where a warp is a single thread. See common.ll.

; Word by word. Given a vector, LLVM multiplies the integer beside a vec3 along with it. As a float that is a
; denormal, which takes many times as long.
define void @wavelight_load4(i32** %address, i32* %out0, i32* %out1, i32* %out2, i32* %out3) alwaysinline {
  %first = load i32*, i32** %address
  %second = getelementptr inbounds i32, i32* %first, i32 1
  %third = getelementptr inbounds i32, i32* %first, i32 2
  %fourth = getelementptr inbounds i32, i32* %first, i32 3
  %x = load i32, i32* %first
  %y = load i32, i32* %second
  %z = load i32, i32* %third
  %w = load i32, i32* %fourth
  store i32 %x, i32* %out0
  store i32 %y, i32* %out1
  store i32 %z, i32* %out2
  store i32 %w, i32* %out3
  ret void
}

define internal <4 x float> @repeated(float* %in) alwaysinline {
  %value = load float, float* %in
  %first = insertelement <4 x float> undef, float %value, i32 0
  %all = shufflevector <4 x float> %first, <4 x float> undef, <4 x i32> zeroinitializer
  ret <4 x float> %all
}

declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>)
define void @wavelight_scaled_bytes(i32* %in, float* %scale, float* %offset, float* %out0, float* %out1, float* %out2, float* %out3) alwaysinline {
  %word = load i32, i32* %in
  %bytes = bitcast i32 %word to <4 x i8>
  %reals = uitofp <4 x i8> %bytes to <4 x float>
  %scales = call <4 x float> @repeated(float* %scale)
  %offsets = call <4 x float> @repeated(float* %offset)
  %all = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %reals, <4 x float> %scales, <4 x float> %offsets)
  %x = extractelement <4 x float> %all, i32 0
  %y = extractelement <4 x float> %all, i32 1
  %z = extractelement <4 x float> %all, i32 2
  %w = extractelement <4 x float> %all, i32 3
  store float %x, float* %out0
  store float %y, float* %out1
  store float %z, float* %out2
  store float %w, float* %out3
  ret void
}

declare void @llvm.prefetch.p0i8(i8*, i32, i32, i32)
define void @wavelight_prefetch(i8** %address) alwaysinline {
  %first = load i8*, i8** %address
  %second = getelementptr i8, i8* %first, i64 64
  call void @llvm.prefetch.p0i8(i8* %first, i32 0, i32 3, i32 1)
  call void @llvm.prefetch.p0i8(i8* %second, i32 0, i32 3, i32 1)
  ret void
}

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

; A stage of a sorting network: each lane keeps the greater or the lesser of its own key and its partner's.
define internal <4 x i32> @exchanged(<4 x i32> %own, <4 x i32> %partners, <4 x i1> %keeps_greater) alwaysinline {
  %is_greater = icmp sgt <4 x i32> %own, %partners
  %greater = select <4 x i1> %is_greater, <4 x i32> %own, <4 x i32> %partners
  %lesser = select <4 x i1> %is_greater, <4 x i32> %partners, <4 x i32> %own
  %kept = select <4 x i1> %keeps_greater, <4 x i32> %greater, <4 x i32> %lesser
  ret <4 x i32> %kept
}

declare i32 @llvm.vector.reduce.umin.v4i32(<4 x i32>)
declare i4 @llvm.ctpop.i4(i4)
define void @wavelight_stack_write_sorted(i32** %stack, i32* %index, i32* %value0, i32* %value1, i32* %value2, i32* %value3, i32* %key0, i32* %key1, i32* %key2, i32* %key3, i32* %out_count, i32* %out_least) alwaysinline {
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
  ; Reading this back from the stack would wait for the store.
  %least_key = call i32 @llvm.vector.reduce.umin.v4i32(<4 x i32> %a)
  %least_lane = and i32 %least_key, 3
  %least = extractelement <4 x i32> %values, i32 %least_lane
  store i32 %least, i32* %out_least
  %are_present = icmp sge <4 x i32> %a, zeroinitializer
  %present = bitcast <4 x i1> %are_present to i4
  %few = call i4 @llvm.ctpop.i4(i4 %present)
  %count = zext i4 %few to i32
  store i32 %count, i32* %out_count
  ret void
}

define void @wavelight_memory_fence() alwaysinline {
  fence seq_cst
  ret void
}

define void @wavelight_lane(i32* %out) alwaysinline {
  store i32 0, i32* %out
  ret void
}

define void @wavelight_active_lanes(i32* %out) alwaysinline {
  store i32 1, i32* %out
  ret void
}

define void @wavelight_ballot(i32* %in, i32* %out) alwaysinline {
  %word = load i32, i32* %in
  %vote = icmp ne i32 %word, 0
  %votes = zext i1 %vote to i32
  store i32 %votes, i32* %out
  ret void
}

define void @wavelight_shuffle(i32* %lanes, i32* %in, i32* %source, i32* %out) alwaysinline {
  %mine = load i32, i32* %in
  store i32 %mine, i32* %out
  ret void
}

declare float @llvm.sqrt.f32(float)
define void @wavelight_sqrt(float* %in, float* %out) alwaysinline {
  %square = load float, float* %in
  %root = call float @llvm.sqrt.f32(float %square)
  store float %root, float* %out
  ret void
}

; Always the largest size, since the inliner would free an array of any other as this function returns.
; A struct of long words, since it would also give all bare arrays of one type the same memory.
define void @wavelight_new_warp_memory(i32* %in, i8** %out) alwaysinline {
  %memory = alloca {[1024 x i64]}, align 16
  %bytes = bitcast {[1024 x i64]}* %memory to i8*
  call void @llvm.lifetime.start.p0i8(i64 -1, i8* %bytes)
  store i8* %bytes, i8** %out
  ret void
}

define void @wavelight_warp_atomic_min(i32 addrspace(3)** %address, i32* %in) alwaysinline {
  %target = load i32 addrspace(3)*, i32 addrspace(3)** %address
  %value = load i32, i32* %in
  %old = load i32, i32 addrspace(3)* %target
  %is_less = icmp slt i32 %value, %old
  %least = select i1 %is_less, i32 %value, i32 %old
  store i32 %least, i32 addrspace(3)* %target
  ret void
}

define void @wavelight_warp_atomic_add(i32 addrspace(3)** %address, i32* %in, i32* %out) alwaysinline {
  %target = load i32 addrspace(3)*, i32 addrspace(3)** %address
  %amount = load i32, i32* %in
  %old = load i32, i32 addrspace(3)* %target
  %sum = add i32 %old, %amount
  store i32 %sum, i32 addrspace(3)* %target
  store i32 %old, i32* %out
  ret void
}

define void @wavelight_sync_warp() alwaysinline {
  ret void
}

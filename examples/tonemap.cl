// Tone mapping of an HDR image: a local reduction finds each work-group's mean luminance, which
// then sets the exposure for its pixels.
typedef struct { float exposure; float white; } Settings;

static float luminance(float4 colour) {
  return dot(colour.xyz, (float3)(0.2126f, 0.7152f, 0.0722f));
}

static float reinhard(float level, float white) {
  return level * (1.0f + level / (white * white)) / (1.0f + level);
}

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void tonemap(global const float4 *pixels, global uchar4 *screen, uint count, Settings settings) {
  local float sums[64];
  uint id = get_global_id(0), lane = get_local_id(0);
  float4 colour = pixels[min(id, count - 1)];
  float brightness = luminance(colour);

  sums[lane] = log(brightness + 1e-4f);
  for (uint stride = 32; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < stride)
      sums[lane] += sums[lane + stride];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float mean = exp(sums[0] / 64.0f);

  float level = brightness * settings.exposure / mean;
  float gain = reinhard(level, settings.white) / fmax(brightness, 1e-4f);
  float3 shown = powr(clamp(colour.xyz * gain, 0.0f, 1.0f), (float3)(1.0f / 2.2f));
  if (id < count)
    screen[id] = convert_uchar4_sat_rte((float4)(shown, colour.w) * 255.0f);
}

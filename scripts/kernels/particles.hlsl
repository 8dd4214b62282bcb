// Members of a structured buffer, and of a constant buffer.
struct Particle { float3 position; float mass; float3 velocity; };
RWStructuredBuffer<Particle> particles : register(u0);
cbuffer World : register(b0) { float3 force; float step; };

[numthreads(64, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
  float3 velocity = particles[id.x].velocity + force * (step / particles[id.x].mass);
  particles[id.x].velocity = velocity;
  particles[id.x].position += velocity * step;
}

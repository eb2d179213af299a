"""How the class names of Hugging Face's language models end."""

CAUSAL = "ForCausalLM", "LMHeadModel"
MASKED = "ForMaskedLM", "ForPreTraining"

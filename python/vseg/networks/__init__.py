"""What every pretrained network needs: its weights, a device, and clear errors.

Only `runtime` imports torch.
"""

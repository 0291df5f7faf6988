"""The encoder with the heads that it is pretrained under, and their loss."""

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from hrgr_core.model.format1 import Encoder, FindingClassifier

_TERM_LOSS_WEIGHT = 0.3
_VIEW_LOSS_WEIGHT = 0.5


class PretrainingNetwork(nn.Module):
    def __init__(self, encoder: Encoder, finding_rates: Tensor, term_rates: Tensor) -> None:
        """Each head starts out by predicting how common its labels are."""
        super().__init__()
        self.encoder = encoder
        self.findings = _head(encoder, finding_rates)
        self.terms = _head(encoder, term_rates)

    def forward(self, images: Tensor, owners: Tensor, findings: Tensor, terms: Tensor) -> Tensor:
        """The loss, as a mean over the studies."""
        features = self.encoder(images)
        finding_loss = _loss(self.findings(features, owners), findings, owners)
        term_loss = _loss(self.terms(features, owners), terms, owners)
        return finding_loss + _TERM_LOSS_WEIGHT * term_loss


def _head(encoder: Encoder, rates: Tensor) -> FindingClassifier:
    head = FindingClassifier(encoder.summary_channels, len(rates), dropout=0.2)
    head.whole_image.bias.data = rates.logit(eps=1e-3).cpu()
    return head


def _loss(logits: tuple[Tensor, Tensor], targets: Tensor, owners: Tensor) -> Tensor:
    """Views are also scored alone, since many studies have only one."""
    by_study, by_view = logits
    study_loss = binary_cross_entropy_with_logits(by_study, targets)
    view_loss = binary_cross_entropy_with_logits(by_view, owners.T.float() @ targets)
    return (study_loss + _VIEW_LOSS_WEIGHT * view_loss) * targets.shape[1]

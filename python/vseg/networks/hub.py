"""Where weights come from: a folder, or the Hugging Face hub through its cache."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vseg.errors import VsegError

FILES = ("config.json", "model.safetensors")
"""Data alone: no pickle and no code."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Catalogue:
    """The models that one option chooses from."""

    option: str
    choices: str
    """What the option takes, for messages."""
    revisions: Mapping[str, str]
    """The commit of each model that vseg names. Once cached, it is used without asking the hub."""
    files: tuple[str, ...] = FILES

    def folder(self, name: str) -> Path:
        """A folder that holds the `files`: `name` itself, or the download of `name[@revision]`."""
        if not Path(name).is_dir():
            return self._download(name)
        for file in self.files:
            if not Path(name, file).is_file():
                raise VsegError(f"{name}: a folder of weights must hold {file}")
        return Path(name)

    def _download(self, name: str) -> Path:
        from huggingface_hub import errors, hf_hub_download, logging

        repository, _, given = name.partition("@")
        revision = given or self.revisions.get(repository)
        choices = f"{self.option} takes {self.choices}"
        otherwise = f"or give {self.option} a folder with {', '.join(self.files)}"
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()  # Or each retry prints two lines.
        try:
            for file in self.files:
                folder = Path(hf_hub_download(repository, file, revision=revision)).parent
                revision = folder.name  # The commit: a branch may move between two files.
        except errors.HFValidationError as error:
            raise VsegError(f"{name}: no such folder; {choices}") from error
        except errors.GatedRepoError as error:
            raise VsegError(
                f"{name}: its makers restrict access; ask for it on the Hugging Face hub and run "
                f"`hf auth login`, {otherwise}"
            ) from error
        except errors.LocalEntryNotFoundError as error:
            raise VsegError(
                f"{name}: it is not in the cache, and the Hugging Face hub did not give it "
                f"({_summary(error.__cause__ or error)}); check the name and the connection, "
                f"{otherwise}"
            ) from error
        except (
            errors.RepositoryNotFoundError,
            errors.RevisionNotFoundError,
            errors.EntryNotFoundError,
        ) as error:
            raise VsegError(
                f"{name}: the Hugging Face hub has no such weights; {choices}"
            ) from error
        except Exception as error:  # The hub passes on whatever httpx, Xet or the disk raises.
            raise VsegError(
                f"{name}: the download failed ({_summary(error)}); mend that and try again, "
                f"{otherwise}"
            ) from error
        finally:
            logging.set_verbosity(verbosity)
        return folder


def _summary(error: BaseException) -> str:
    return " ".join([f"{type(error).__name__}:", *str(error).split()])
